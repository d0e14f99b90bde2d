# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: StmtSimplify: Mod,vector", seen = ["0.27.0.post1"] }
# ///

# A[1] is -1, and must be 1
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32"), B: T.Buffer((1,), "int32")):
    A[T.Ramp(0, 1, 2)] = T.truncmod(T.Ramp(B[0], 2, 2), T.Broadcast(2, 2))


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0, 0], dtype="int32"))
b = tvm.runtime.tensor(np.array([-1], dtype="int32"))
lib["main"](a, b)
expected_a = np.array([-1, 1], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
