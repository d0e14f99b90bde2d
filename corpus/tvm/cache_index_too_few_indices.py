# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: sch.cache_index: seq.size() != N", seen = ["0.27.0.post1"] }
# ///

# With fewer than two indices to cache, it builds a statement sequence that is too short.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((3,), "int32"), B: T.Buffer((2,), "int32")):
    for i in range(2):
        with T.sblock("B"):
            vi = T.axis.remap("S", [i])
            B[vi] = A[vi + 1]


sch = tvm.s_tir.Schedule(main)
try:
    sch.cache_index(sch.get_sblock("B"), "global")
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([13, 23, 33], dtype="int32"))
b = tvm.runtime.tensor(np.full((2,), -1, dtype="int32"))
lib["main"](a, b)
expected_b = np.array([23, 33], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
