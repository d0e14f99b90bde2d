# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: sch.rfactor: block_realize == old_block_realize_.get()", seen = ["0.27.0.post1"] }
# ///

# The rewrite meets another block beside the reduction, and asserts that there is none.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32"), B: T.Buffer((), "int32")):
    for i in range(2):
        with T.sblock("B"):
            vi = T.axis.remap("R", [i])
            with T.init():
                B[()] = 0
            B[()] = B[()] + A[vi]


sch = tvm.s_tir.Schedule(main)
try:
    sch.cache_write(sch.get_sblock("B"), 0, "global")
    sch.rfactor(sch.get_loops(sch.get_sblock("B"))[0], 0)
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([13, 23], dtype="int32"))
b = tvm.runtime.tensor(np.array(-1, dtype="int32"))
lib["main"](a, b)
expected_b = np.array(36, dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
