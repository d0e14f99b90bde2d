# Row by row, with the exponentials and the division as vectors.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(X: T.Buffer((128, 1000), "float32"), Y: T.Buffer((128, 1000), "float32")):
    T.func_attr({"tirx.noalias": True})
    M = T.sblock_alloc_buffer((128,), "float32")
    E = T.sblock_alloc_buffer((128, 1000), "float32")
    S = T.sblock_alloc_buffer((128,), "float32")
    for i, k in T.grid(128, 1000):
        with T.sblock("M"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                M[vi] = T.float32(-3.0e38)
            M[vi] = T.max(M[vi], X[vi, vk])
    for i, j in T.grid(128, 1000):
        with T.sblock("E"):
            vi, vj = T.axis.remap("SS", [i, j])
            E[vi, vj] = T.exp(X[vi, vj] - M[vi])
    for i, k in T.grid(128, 1000):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                S[vi] = T.float32(0)
            S[vi] = S[vi] + E[vi, vk]
    for i, j in T.grid(128, 1000):
        with T.sblock("Y"):
            vi, vj = T.axis.remap("SS", [i, j])
            Y[vi, vj] = E[vi, vj] / S[vi]


sch = tvm.s_tir.Schedule(main)
row, column = sch.get_loops(sch.get_sblock("Y"))
sch.compute_at(sch.get_sblock("S"), row)
sch.compute_at(sch.get_sblock("E"), row)
sch.compute_at(sch.get_sblock("M"), row)
_, lanes = sch.split(sch.get_loops(sch.get_sblock("E"))[-1], [None, 8])
sch.vectorize(lanes)
_, lanes = sch.split(column, [None, 8])
sch.vectorize(lanes)

lib = tvm.compile(sch.mod, target="llvm")
