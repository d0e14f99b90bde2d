# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: StorageRewrite: index_lanes == value_dtype.lanes()", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: index_lanes == value_dtype.lanes() (1 vs. 2) :
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32"), B: T.Buffer((2,), "int32")):
    C = T.decl_buffer((1,), "int32x2", data=B.data)
    A[0] = T.Shuffle([C[0]], [0])


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
b = tvm.runtime.tensor(np.full((2,), 0, dtype="int32"))
lib["main"](a, b)
expected_a = np.array([0], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
