# Adds a row to each row, and clamps.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    X: T.Buffer((256, 384), "float32"),
    Bias: T.Buffer((384,), "float32"),
    Y: T.Buffer((256, 384), "float32"),
):
    T.func_attr({"tirx.noalias": True})
    for i, j in T.grid(256, 384):
        with T.sblock("Y"):
            vi, vj = T.axis.remap("SS", [i, j])
            Y[vi, vj] = T.max(X[vi, vj] + Bias[vj], T.float32(0))


sch = tvm.s_tir.Schedule(main)
i, j = sch.get_loops(sch.get_sblock("Y"))
_, lanes = sch.split(sch.fuse(i, j), [None, 16])
sch.vectorize(lanes)

lib = tvm.compile(sch.mod, target="llvm")
