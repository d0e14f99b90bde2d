# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: sch.blockize: Index out of bounds", seen = ["0.27.0.post1"] }
# ///

# The outer block's axes come from the first block, and are indexed by the second block's.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32"), B: T.Buffer((2, 2), "int32")):
    for i in range(2):
        with T.sblock("A"):
            vi = T.axis.remap("S", [i])
            A[vi] = 1
    for i, j in T.grid(2, 2):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = 2


sch = tvm.s_tir.Schedule(main)
try:
    sch.blockize([sch.get_sblock("A"), sch.get_sblock("B")])
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([13, 23], dtype="int32"))
b = tvm.runtime.tensor(np.full((2, 2), -1, dtype="int32"))
lib["main"](a, b)
expected_a = np.full((2,), 1, dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
expected_b = np.full((2, 2), 2, dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
