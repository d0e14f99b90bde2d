# A product and a sum in half precision.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    A: T.Buffer((128, 512), "float16"),
    B: T.Buffer((128, 512), "float16"),
    Y: T.Buffer((128, 512), "float16"),
):
    T.func_attr({"tirx.noalias": True})
    for i, j in T.grid(128, 512):
        with T.sblock("Y"):
            vi, vj = T.axis.remap("SS", [i, j])
            Y[vi, vj] = A[vi, vj] * B[vi, vj] + A[vi, vj]


sch = tvm.s_tir.Schedule(main)
i, j = sch.get_loops(sch.get_sblock("Y"))
_, lanes = sch.split(sch.fuse(i, j), [None, 8])
sch.vectorize(lanes)

lib = tvm.compile(sch.mod, target="llvm")
