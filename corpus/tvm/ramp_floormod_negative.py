# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: StmtSimplify: FloorMod,vector", seen = ["0.27.0.post1"] }
# ///

# A[1] is -2, and must be 0
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    for i in range(2):
        A[T.Ramp(0, 1, 2)] = T.Ramp(i, -1, 2) % T.Broadcast(-2, 2)


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0, 0], dtype="int32"))
lib["main"](a)
expected_a = np.array([-1, 0], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
