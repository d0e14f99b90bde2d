# A small scheduled pipeline: scale, multiply, clamp.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    A: T.Buffer((16, 16), "float32"),
    B: T.Buffer((16, 16), "float32"),
    D: T.Buffer((16, 16), "float32"),
):
    S = T.sblock_alloc_buffer((16, 16), "float32")
    C = T.sblock_alloc_buffer((16, 16), "float32")
    for i, j in T.grid(16, 16):
        with T.sblock("S"):
            vi, vj = T.axis.remap("SS", [i, j])
            S[vi, vj] = A[vi, vj] * T.float32(2)
    for i, j, k in T.grid(16, 16, 16):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = T.float32(0)
            C[vi, vj] = C[vi, vj] + S[vi, vk] * B[vk, vj]
    for i, j in T.grid(16, 16):
        with T.sblock("D"):
            vi, vj = T.axis.remap("SS", [i, j])
            D[vi, vj] = T.max(C[vi, vj], T.float32(0))


sch = tvm.s_tir.Schedule(main)
sch.compute_inline(sch.get_sblock("S"))
i, j, k = sch.get_loops(sch.get_sblock("C"))
jo, ji = sch.split(j, [None, 4])
sch.reorder(jo, k, ji)
sch.reverse_compute_at(sch.get_sblock("D"), jo)
sch.vectorize(ji)

lib = tvm.compile(sch.mod, target="llvm")
