# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: BF16StorageLegalize: dtype mismatch on BufferStore buffer", seen = ["0.27.0.post1"] }
# ///

# TypeError: dtype mismatch on BufferStore: buffer's dtype is `T.uint16`, the lanes of indexing are: `2`, the scalability is: `0`, but RHS's dtype is `T.bfloat16x2`
import ml_dtypes
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "bfloat16")):
    for i in T.vectorized(2):
        A[i] = T.bfloat16(1.0)


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.full((2,), 0.0, dtype=ml_dtypes.bfloat16))
lib["main"](a)
expected_a = np.full((2,), 1.0, dtype=ml_dtypes.bfloat16)
np.testing.assert_array_equal(a.numpy().view(ml_dtypes.bfloat16).astype("float64"), expected_a.astype("float64"))
