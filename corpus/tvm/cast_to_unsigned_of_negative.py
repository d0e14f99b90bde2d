# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: CanonicalSimplifier: value >= N", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: (value >= 0) is false: cannot make uint from negative value -1
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "uint32")):
    for i in range(1):
        A[0] = T.Cast("uint32", T.Select(T.bool(False), i, -1))


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="uint32"))
lib["main"](a)
expected_a = np.array([4294967295], dtype="uint32")
np.testing.assert_array_equal(a.numpy(), expected_a)
