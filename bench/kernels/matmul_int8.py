# Quantized, with the rows of the result as vectors.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    A: T.Buffer((128, 192), "int8"),
    B: T.Buffer((192, 256), "int8"),
    C: T.Buffer((128, 256), "int32"),
):
    T.func_attr({"tirx.noalias": True})
    for i, j, k in T.grid(128, 256, 192):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = T.int32(0)
            C[vi, vj] = C[vi, vj] + T.Cast("int32", A[vi, vk]) * T.Cast("int32", B[vk, vj])


sch = tvm.s_tir.Schedule(main)
block = sch.get_sblock("C")
i, j, k = sch.get_loops(block)
jo, ji = sch.split(j, [None, 32])
sch.reorder(i, jo, k, ji)
sch.vectorize(ji)
sch.decompose_reduction(block, k)

lib = tvm.compile(sch.mod, target="llvm")
