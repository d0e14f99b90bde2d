# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: CanonicalSimplifier: small.has_value() && (bits == N || (*small >= -(int64_t{N} << (bits - N)) && *sm", seen = ["0.27.0.post1"] }
# ///

# ValueError: Check failed: (small.has_value() && (bits == 64 || (*small >= -(int64_t{1} << (bits - 1)) && *small < (int64_t{1} << (bits - 1))))) is false: Literal value 3221225469 exceeds range of int32
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32"), B: T.Buffer((1,), "int32")):
    for i in range(2):
        B[0] = A[(A[0] // 1073741823 + i) // 3]


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
b = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a, b)
expected_b = np.array([0], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
