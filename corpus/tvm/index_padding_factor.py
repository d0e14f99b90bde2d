# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: FlattenBuffer: CanProveDivisible(info.padding_factor, divisor)", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: (CanProveDivisible(info.padding_factor, divisor)) is false: The padding factor (A[0] + 1) * 2 is not divisible by 3 for the split sym.IterSplitExpr(span=None, ty=T.int32, source=sym.IterMark(source=i, extent=3), lower_factor=1, extent=3, scale=1)
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32"), B: T.Buffer((1,), "int32")):
    for i in range(3):
        B[0] = A[(i // 2 % (A[0] + 1) + i) // 3]


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
b = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a, b)
expected_b = np.array([0], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
