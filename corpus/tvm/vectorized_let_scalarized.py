# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: VectorizeLoop: View,branch,compare,vector", seen = ["0.27.0.post1"] }
# ///

# B[0] is 0, and must be 1
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32"), B: T.Buffer((2,), "int32")):
    for i in T.vectorized(2):
        x: T.let[T.int32] = T.if_then_else(i > 0, A[0], 1)
        B[i] = x


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
b = tvm.runtime.tensor(np.full((2,), 0, dtype="int32"))
lib["main"](a, b)
expected_b = np.array([1, 0], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
