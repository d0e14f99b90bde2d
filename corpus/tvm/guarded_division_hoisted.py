# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: CommonSubexprElim: FloorMod,branch,compare,equal", seen = ["0.27.0.post1"] }
# ///

# the compiled code raised: Invalid B.byte_offset on argument #1 when calling: `main(A: Tensor([1], int32), B: Tensor([1], int32))`, expected 0
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32"), B: T.Buffer((1,), "int32")):
    for i in range(1, 7):
        x: T.let[T.int32] = T.if_then_else(i - 2 != 0, 1 % (i - 2), 1)
        B[0] = T.if_then_else(x > 0, A[0], 1)


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
b = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a, b)
expected_b = np.array([0], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
