# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: sch.fuse_reduction_epilogue: wrong result, init", seen = ["0.27.0.post1"] }
# ///

# The new init takes the reduction to start from 0.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 3), "int32"), D: T.Buffer((2,), "int32"), C: T.Buffer((2,), "int32")):
    B = T.sblock_alloc_buffer((2,), "int32")
    for i, j in T.grid(2, 3):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SR", [i, j])
            with T.init():
                B[vi] = 5
            B[vi] = B[vi] + A[vi, vj]
    for i in range(2):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = B[vi] + D[vi]


sch = tvm.s_tir.Schedule(main)
try:
    sch.fuse_reduction_epilogue(sch.get_sblock("B"), sch.get_sblock("C"))
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([[13, 23, 33], [43, 53, 63]], dtype="int32"))
d = tvm.runtime.tensor(np.array([13, 23], dtype="int32"))
c = tvm.runtime.tensor(np.full((2,), -1, dtype="int32"))
lib["main"](a, d, c)
expected_c = np.array([87, 187], dtype="int32")
np.testing.assert_array_equal(c.numpy(), expected_c)
