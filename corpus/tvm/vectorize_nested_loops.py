# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: StorageRewrite: op->kind != ForKind::kVectorized", seen = ["0.27.0.post1"] }
# ///

# Both steps are accepted; one loop is never lowered, and StorageRewrite asserts.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 2), "int32"), B: T.Buffer((2, 2), "int32")):
    for i, j in T.grid(2, 2):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj]


sch = tvm.s_tir.Schedule(main)
try:
    sch.vectorize(sch.get_loops(sch.get_sblock("B"))[0])
    sch.vectorize(sch.get_loops(sch.get_sblock("B"))[1])
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([[13, 23], [33, 43]], dtype="int32"))
b = tvm.runtime.tensor(np.full((2, 2), -1, dtype="int32"))
lib["main"](a, b)
expected_b = np.array([[13, 23], [33, 43]], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
