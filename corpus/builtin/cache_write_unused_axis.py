# The copy back was guarded for j = 0, where the block does not run, and so copied nothing.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 3), "int32"), B: T.Buffer((2,), "int32")):
    for i, j in T.grid(2, 3):
        with T.sblock("B"):
            vi = T.axis.spatial(2, i)
            vj = T.axis.spatial((1, 2), j)
            T.where(1 <= j and j < 2)
            B[vi] = A[vi, vj]


sch = tvm.s_tir.Schedule(main)
sch.cache_write(sch.get_sblock("B"), 0, "local")

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([[1, 2, 3], [4, 5, 6]], dtype="int32"))
b = tvm.runtime.tensor(np.full((2,), -1, dtype="int32"))
lib["main"](a, b)
np.testing.assert_array_equal(b.numpy(), np.array([2, 5], dtype="int32"))
