# A register tile of 4 by 16.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    A: T.Buffer((256, 256), "float32"),
    B: T.Buffer((256, 256), "float32"),
    C: T.Buffer((256, 256), "float32"),
):
    T.func_attr({"tirx.noalias": True})
    for i, j, k in T.grid(256, 256, 256):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = T.float32(0)
            C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]


sch = tvm.s_tir.Schedule(main)
block = sch.get_sblock("C")
tile = sch.cache_write(block, 0, "global")
i, j, k = sch.get_loops(block)
io, ii = sch.split(i, [None, 4])
jo, ji = sch.split(j, [None, 16])
sch.reorder(jo, io, k, ii, ji)
sch.reverse_compute_at(tile, io)
sch.unroll(ii)
sch.vectorize(ji)
sch.vectorize(sch.get_loops(tile)[-1])
sch.decompose_reduction(block, k)

lib = tvm.compile(sch.mod, target="llvm")
