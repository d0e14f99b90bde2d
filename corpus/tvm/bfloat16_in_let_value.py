# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: LLVM codegen: Cast,Let", seen = ["0.27.0.post1"] }
# ///

# B[0] is 16256, and must be 1
import ml_dtypes
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "bfloat16"), B: T.Buffer((1,), "int32")):
    x = T.int32()
    B[0] = T.Let(x, where={x: T.Cast("int32", A[0])})


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([1.0], dtype=ml_dtypes.bfloat16))
b = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a, b)
expected_b = np.array([1], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
