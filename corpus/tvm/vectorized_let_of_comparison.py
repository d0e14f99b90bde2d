# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: IntSetAnalyzer: !value_ty.IsScalableVector() && !value_ty.IsFixedLengthVector()", seen = ["0.27.0.post1"] }
# ///

# ValueError: Check failed: (!value_ty.IsScalableVector() && !value_ty.IsFixedLengthVector()) is false: IntImm can only take scalar, but boolx2 was supplied.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "bool")):
    for i in T.vectorized(2):
        x: T.let[T.bool] = i > 0
        A[i] = x


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.full((2,), False, dtype="bool"))
lib["main"](a)
expected_a = np.array([False, True], dtype="bool")
np.testing.assert_array_equal(a.numpy(), expected_a)
