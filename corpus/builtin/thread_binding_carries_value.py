# A thread-bound loop runs in order on a CPU, so a block's buffer must not move into it.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32")):
    B = T.sblock_alloc_buffer((4,), "int32")
    for i in T.thread_binding(4, thread="vthread"):
        B[i] = A[i] + 10
        if i > 0:
            A[i] = B[i - 1]


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([1, 2, 3, 4], dtype="int32"))
lib["main"](a)
np.testing.assert_array_equal(a.numpy(), np.array([1, 11, 12, 13], dtype="int32"))
