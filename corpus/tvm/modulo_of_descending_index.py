# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: FlattenBuffer: FloorMod", seen = ["0.27.0.post1"] }
# ///

# B[0] is 2, and must be 3
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((3,), "int32"), B: T.Buffer((1,), "int32")):
    for i in range(3):
        B[0] = A[(153 - i + 1) % 3]


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([1, 2, 3], dtype="int32"))
b = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a, b)
expected_b = np.array([3], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
