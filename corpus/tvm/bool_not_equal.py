# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: LLVM codegen: LLVM module verification failed with the following errors Invalid", seen = ["0.27.0.post1"] }
# ///

# InternalError: LLVM module verification failed with the following errors: Invalid operand types for FCmp instruction %5 = fcmp one i1 %4, false, !dbg !39
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32"), B: T.Buffer((1,), "bool")):
    B[0] = T.Cast("bool", A[0]) != T.bool(False)


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
b = tvm.runtime.tensor(np.array([False], dtype="bool"))
lib["main"](a, b)
expected_b = np.array([False], dtype="bool")
np.testing.assert_array_equal(b.numpy(), expected_b)
