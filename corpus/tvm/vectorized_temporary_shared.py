# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: VectorizeLoop: View,vector", seen = ["0.27.0.post1"] }
# ///

# A[0] is 1, and must be 0
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    for i in T.vectorized(2):
        B = T.alloc_buffer((1,), "int32")
        B[0] = i
        A[i] = B[0]


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.full((2,), 0, dtype="int32"))
lib["main"](a)
expected_a = np.array([0, 1], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
