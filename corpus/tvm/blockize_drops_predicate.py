# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: sch.blockize: out-of-bounds read, predicate", seen = ["0.27.0.post1"] }
# ///

# The part of the guard that belongs to the outer loops is lost, so a row too many is computed.
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((3, 2), "int32"), B: T.Buffer((4, 2), "int32")):
    for i, j in T.grid(3, 2):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj]


sch = tvm.s_tir.Schedule(main)
try:
    sch.split(sch.get_loops(sch.get_sblock("B"))[0], [None, 2])
    sch.fuse(sch.get_loops(sch.get_sblock("B"))[0], sch.get_loops(sch.get_sblock("B"))[1])
    sch.blockize(sch.get_loops(sch.get_sblock("B"))[1])
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target="llvm")
a = tvm.runtime.tensor(np.array([[13, 23], [33, 43], [53, 63]], dtype="int32"))
b = tvm.runtime.tensor(np.full((4, 2), -1, dtype="int32"))
lib["main"](a, b)
expected_b = np.array([[13, 23], [33, 43], [53, 63], [-1, -1]], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
