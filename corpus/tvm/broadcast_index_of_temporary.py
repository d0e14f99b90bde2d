# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: IntervalSetEvaluator: eval_vec_", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: (eval_vec_) is false:
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    B = T.alloc_buffer((1,), "int32")
    B[0] = 0
    for i in range(1):
        A[T.Broadcast(0, 2)] = B[T.Broadcast(i - 1 + 1, 2)]


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a)
expected_a = np.array([0], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
