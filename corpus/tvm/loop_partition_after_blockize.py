# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: sch.loop_partition: ", seen = ["0.27.0.post1"] }
# ///

# Regions are rebuilt from the block's own axes by name; an outer block's axis is not among them.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1, 2), "int32"), B: T.Buffer((1,), "int32")):
    for i, j in T.grid(1, 2):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SR", [i, j])
            with T.init():
                B[vi] = 0
            B[vi] = B[vi] + A[vi, vj]


sch = tvm.s_tir.Schedule(main)
try:
    sch.blockize(sch.get_loops(sch.get_sblock("B"))[0])
    sch.loop_partition(sch.get_loops(sch.get_sblock("B"))[1], [1, None])
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([[13, 23]], dtype="int32"))
b = tvm.runtime.tensor(np.array([-1], dtype="int32"))
lib["main"](a, b)
expected_b = np.array([36], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
