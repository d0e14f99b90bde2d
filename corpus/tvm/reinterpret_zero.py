# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: LLVM codegen: target->isPointerTy()", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: (target->isPointerTy()) is false: A zero reinterpret shortcut requires pointer result type, but got T.int32
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    for i in range(1):
        A[0] = T.reinterpret("int32", T.Cast("uint32", i))


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a)
expected_a = np.array([0], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
