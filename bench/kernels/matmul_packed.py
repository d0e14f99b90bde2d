# Packs a panel of B, and unrolls the reduction.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    A: T.Buffer((384, 320), "float32"),
    B: T.Buffer((320, 512), "float32"),
    C: T.Buffer((384, 512), "float32"),
):
    T.func_attr({"tirx.noalias": True})
    for i, j, k in T.grid(384, 512, 320):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = T.float32(0)
            C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]


sch = tvm.s_tir.Schedule(main)
block = sch.get_sblock("C")
i, j, k = sch.get_loops(block)
io, ii = sch.split(i, [None, 6])
jo, ji = sch.split(j, [None, 16])
ko, ki = sch.split(k, [None, 4])
sch.reorder(jo, io, ko, ki, ii, ji)
panel = sch.cache_read(block, 1, "global")
sch.compute_at(panel, jo)
tile = sch.cache_write(block, 0, "global")
sch.reverse_compute_at(tile, io)
sch.vectorize(sch.get_loops(panel)[-1])
sch.vectorize(sch.get_loops(tile)[-1])
sch.unroll(ki)
sch.unroll(ii)
sch.vectorize(ji)
sch.decompose_reduction(block, ko)

lib = tvm.compile(sch.mod, target="llvm")
