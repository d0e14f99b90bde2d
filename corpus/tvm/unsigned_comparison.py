# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: CanonicalSimplifier: !((pa && pa->ty.as_or_throw<PrimType>().MatchesCode(DLDataTypeCode::kDLUInt) && ", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: (!((pa && pa->ty.as_or_throw<PrimType>().MatchesCode(DLDataTypeCode::kDLUInt) && pa->value == 0U) && (pb && pb->ty.as_or_throw<PrimType>().MatchesCode(DLDataTypeCode::kDLUInt) && pb->value > 0U))) is false: Checked failed. Minuend 's value is 0U and it's dtype is uint while Subtrahend's dtype is uint; which will cause a negative uint
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "uint32")):
    for i in range(1):
        if T.Cast("uint32", i) < T.uint32(1):
            A[0] = T.uint32(1)


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="uint32"))
lib["main"](a)
expected_a = np.array([1], dtype="uint32")
np.testing.assert_array_equal(a.numpy(), expected_a)
