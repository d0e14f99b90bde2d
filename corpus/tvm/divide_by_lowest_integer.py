# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: IntSetAnalyzer: small.has_value() && (bits == N || (*small >= -(int64_t{N} << (bits - N)) && *sm", seen = ["0.27.0.post1"] }
# ///

# ValueError: Check failed: (small.has_value() && (bits == 64 || (*small >= -(int64_t{1} << (bits - 1)) && *small < (int64_t{1} << (bits - 1))))) is false: Literal value 2147483648 exceeds range of int32
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    for i in range(2):
        A[0] = i // -2147483648


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a)
expected_a = np.array([-1], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
