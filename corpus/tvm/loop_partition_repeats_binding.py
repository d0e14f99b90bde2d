# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: RewriteSimplifier: prim::ExprDeepEqual()(it->second, info)", seen = ["0.27.0.post1"] }
# ///

# The parts share the variables that the body binds.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32"), B: T.Buffer((4,), "int32")):
    for i in range(4):
        with T.sblock("B"):
            vi = T.axis.remap("S", [i])
            x: T.let[T.int32] = A[vi]
            B[vi] = x * x


sch = tvm.s_tir.Schedule(main)
try:
    sch.loop_partition(sch.get_loops(sch.get_sblock("B"))[0], [2, None])
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([13, 23, 33, 43], dtype="int32"))
b = tvm.runtime.tensor(np.full((4,), -1, dtype="int32"))
lib["main"](a, b)
expected_b = np.array([169, 529, 1089, 1849], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
