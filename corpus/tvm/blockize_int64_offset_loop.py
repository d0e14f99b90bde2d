# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: sch.blockize: extent_ty == var_ty", seen = ["0.27.0.post1"] }
# ///

# An outer axis gets an extent of another type than its variable.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 2), "int32"), B: T.Buffer((2, 2), "int32")):
    for i in range(T.int64(1), T.int64(3)):
        for j in range(T.int64(2)):
            with T.sblock("B"):
                vi = T.axis.spatial(T.int64(2), i - T.int64(1))
                vj = T.axis.remap("S", [j])
                B[vi, vj] = A[vi, vj]


sch = tvm.s_tir.Schedule(main)
try:
    sch.blockize(sch.get_loops(sch.get_sblock("B"))[1])
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([[13, 23], [33, 43]], dtype="int32"))
b = tvm.runtime.tensor(np.full((2, 2), -1, dtype="int32"))
lib["main"](a, b)
expected_b = np.array([[13, 23], [33, 43]], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
