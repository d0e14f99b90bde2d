# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: BF16ComputeLegalize: ffi::StructuralEqual()(value->ty, var->ty)", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: (ffi::StructuralEqual()(value->ty, var->ty)) is false:
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    x: T.let[T.bfloat16] = T.bfloat16(1.0)
    A[0] = T.Cast("int32", x)


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a)
expected_a = np.array([1], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
