# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: NarrowDataType: base_dtype.MatchesCode(DLDataTypeCode::kDLInt) && stride_dtype.MatchesCode(DLDat", seen = ["0.27.0.post1"] }
# ///

# NarrowDataType raises an InternalError
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((T.int64(2),), "uint32")):
    for i in range(T.int64(2)):
        A[T.Ramp(T.int64(0), T.int64(1), 2)] = T.Ramp(T.Cast("uint32", i), T.uint32(1), 2)


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0, 0], dtype="uint32"))
lib["main"](a)
expected_a = np.array([1, 2], dtype="uint32")
np.testing.assert_array_equal(a.numpy(), expected_a)
