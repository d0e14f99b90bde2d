# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: ModularSetAnalyzer: it->second == info", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: (it->second == info) is false: Trying to update var 'x' with a different const bound: original=sym.ModularSet(coeff=1, base=0), new=sym.ModularSet(coeff=0, base=-1)
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    x = T.int32()
    for i in range(-1, 0):
        A[0] = T.Let(T.Select(x != 1, 1, 1), where={x: i})


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a)
expected_a = np.array([1], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
