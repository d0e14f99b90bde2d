# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: CanonicalSimplifier: value == N || value == N", seen = ["0.27.0.post1"] }
# ///

# ValueError: Check failed: (value == 0 || value == 1) is false: 2 exceeds range of bool
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    for i in T.unroll(3):
        A[0] = T.Cast("int32", T.Cast("bool", i))


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a)
expected_a = np.array([1], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
