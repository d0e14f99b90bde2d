# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: sch.cache_index: axis binding outside its domain", seen = ["0.27.0.post1"] }
# ///

# The cache's loop starts at 0, but keeps the binding written for a loop that starts above it.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 1), "int32"), B: T.Buffer((3,), "int32")):
    for i in range(1, 4):
        for j in range(1):
            with T.sblock("B"):
                vi = T.axis.spatial(3, i - 1)
                vj = T.axis.remap("S", [j])
                B[vi] = A[vi // 2, vj // 2]


sch = tvm.s_tir.Schedule(main)
try:
    sch.cache_index(sch.get_sblock("B"), "global", 1)
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([[13], [23]], dtype="int32"))
b = tvm.runtime.tensor(np.full((3,), -1, dtype="int32"))
lib["main"](a, b)
expected_b = np.array([13, 13, 23], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
