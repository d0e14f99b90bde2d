# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: sch.cache_inplace: leaves a name undefined", seen = ["0.27.0.post1"] }
# ///

# The copies' region is not relaxed, so it names the block's axis outside the block.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    for i in range(2):
        with T.sblock("A"):
            vi = T.axis.remap("S", [i])
            A[vi] = A[vi] + 1


sch = tvm.s_tir.Schedule(main)
try:
    sch.cache_inplace(sch.get_sblock("A"), 0, "global")
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([13, 23], dtype="int32"))
lib["main"](a)
expected_a = np.array([14, 24], dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
