# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: sch.loop_partition: wrong result, init", seen = ["0.27.0.post1"] }
# ///

# Each part gets its own reduction domain, so init runs again in each.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 3), "int32"), B: T.Buffer((2,), "int32")):
    for i, j in T.grid(2, 3):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SR", [i, j])
            with T.init():
                B[vi] = 0
            B[vi] = B[vi] + A[vi, vj]


sch = tvm.s_tir.Schedule(main)
try:
    sch.loop_partition(sch.get_loops(sch.get_sblock("B"))[1], [1, None])
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([[13, 23, 33], [43, 53, 63]], dtype="int32"))
b = tvm.runtime.tensor(np.full((2,), -1, dtype="int32"))
lib["main"](a, b)
expected_b = np.array([69, 159], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
