# Tiles that do not divide the shape, so the borders are guarded.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    A: T.Buffer((150, 97), "float32"),
    B: T.Buffer((97, 203), "float32"),
    C: T.Buffer((150, 203), "float32"),
):
    T.func_attr({"tirx.noalias": True})
    for i, j, k in T.grid(150, 203, 97):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = T.float32(0)
            C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]


sch = tvm.s_tir.Schedule(main)
block = sch.get_sblock("C")
i, j, k = sch.get_loops(block)
io, ii = sch.split(i, [None, 4])
jo, ji = sch.split(j, [None, 8])
sch.reorder(io, jo, k, ii, ji)
sch.vectorize(ji)
sch.decompose_reduction(block, k)

lib = tvm.compile(sch.mod, target="llvm")
