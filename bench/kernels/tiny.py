# One short integer loop: what a fuzzer compiles all day.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((16,), "int32"), B: T.Buffer((16,), "int32"), C: T.Buffer((16,), "int32")):
    for i in range(16):
        C[i] = (A[i] + i * 3) // 4 + T.max(B[15 - i], 2)


lib = tvm.compile(main, target="llvm")
