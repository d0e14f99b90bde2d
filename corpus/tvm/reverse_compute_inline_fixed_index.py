# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: sch.reverse_compute_inline: wrong result", seen = ["0.27.0.post1"] }
# ///

# A consumer that reads one column is run for every column, and the last wins.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 2), "int32"), C: T.Buffer((2,), "int32")):
    B = T.sblock_alloc_buffer((2, 2), "int32")
    for i, j in T.grid(2, 2):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj]
    for i in range(2):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = B[vi, 0]


sch = tvm.s_tir.Schedule(main)
try:
    sch.reverse_compute_inline(sch.get_sblock("C"))
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([[13, 23], [33, 43]], dtype="int32"))
c = tvm.runtime.tensor(np.full((2,), -1, dtype="int32"))
lib["main"](a, c)
expected_c = np.array([13, 33], dtype="int32")
np.testing.assert_array_equal(c.numpy(), expected_c)
