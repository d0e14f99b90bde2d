# GELU, by way of tanh.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    X: T.Buffer((128, 512), "float32"),
    Y: T.Buffer((128, 512), "float32"),
):
    T.func_attr({"tirx.noalias": True})
    for i, j in T.grid(128, 512):
        with T.sblock("Y"):
            vi, vj = T.axis.remap("SS", [i, j])
            x: T.let[T.float32] = X[vi, vj]
            inner: T.let[T.float32] = T.float32(0.79788456) * (x + T.float32(0.044715) * x * x * x)
            Y[vi, vj] = T.float32(0.5) * x * (T.float32(1) + T.tanh(inner))


sch = tvm.s_tir.Schedule(main)
i, j = sch.get_loops(sch.get_sblock("Y"))
_, lanes = sch.split(sch.fuse(i, j), [None, 8])
sch.vectorize(lanes)

lib = tvm.compile(sch.mod, target="llvm")
