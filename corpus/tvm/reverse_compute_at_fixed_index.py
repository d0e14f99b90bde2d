# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: sch.reverse_compute_at: required.CanProveSinglePoint(analyzer_ref) && analyzer->CanProveEqual(provided.m", seen = ["0.27.0.post1"] }
# ///

# A constant index is asserted to be the one that the producer writes in every iteration.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32"), C: T.Buffer((2,), "int32")):
    B = T.sblock_alloc_buffer((2,), "int32")
    for i in range(2):
        with T.sblock("B"):
            vi = T.axis.remap("S", [i])
            B[vi] = A[vi]
    for i in range(2):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = B[0]


sch = tvm.s_tir.Schedule(main)
try:
    sch.reverse_compute_at(sch.get_sblock("C"), sch.get_loops(sch.get_sblock("B"))[0])
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([13, 23], dtype="int32"))
c = tvm.runtime.tensor(np.full((2,), -1, dtype="int32"))
lib["main"](a, c)
expected_c = np.full((2,), 13, dtype="int32")
np.testing.assert_array_equal(c.numpy(), expected_c)
