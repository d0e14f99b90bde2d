# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: RewriteSimplifier: pb->value != N", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: pb->value != 0 (0 vs. 0) : Divide by zero
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32"), B: T.Buffer((1,), "int32")):
    for i in T.unroll(2):
        B[0] = T.if_then_else(i != 0, T.if_then_else(T.truncdiv(A[0], i) >= 0, 1, 1), 1)


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
b = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a, b)
expected_b = np.array([1], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
