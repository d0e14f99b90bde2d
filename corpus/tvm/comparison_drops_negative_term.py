# /// script
# dependencies = ["numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: Simplify: Mul,compare", seen = ["0.19.0"] }
# ///

# A[0] is 0, and must be 1
import numpy as np
import tvm
from tvm.script import tir as T


@T.prim_func
def main(A: T.Buffer((1,), "int32")):
    for i, j in T.grid(2, 2):
        A[0] = T.Cast("int32", i * 2 - j < 2)


lib = tvm.build(main, target="llvm")
a = tvm.nd.array(np.array([0], dtype="int32"))
lib(a)
expected_a = np.array([1], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
