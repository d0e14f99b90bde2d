# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: LLVM codegen: LLVM module verification failed with the following errors Instruction", seen = ["0.27.0.post1"] }
# ///

# InternalError: LLVM module verification failed with the following errors: Instruction does not dominate all uses! %x = load i32, ptr %3, align 64, !dbg !38, !tbaa !39 %9 = sub nsw i32 1, %x, !dbg !35 Instruction does not dominate all uses! %x = load i32, ptr %3, align 64, !dbg !38, !tbaa !39 %18 = icmp sgt i32 %x, 0, !dbg !35 Instruction does not dominate all uses! %x = load i32, ptr %3, align 64, !dbg !38, !tba...
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32"), B: T.Buffer((1,), "int32")):
    for i in T.unroll(2):
        for j in T.serial(2, annotations={"pragma_loop_partition_hint": 1}):
            x: T.let[T.int32] = A[0]
            B[0] = T.Cast("int32", x * i + j != 1)


lib = tvm.compile(main, target="llvm")
a = tvm.runtime.tensor(np.array([0], dtype="int32"))
b = tvm.runtime.tensor(np.array([0], dtype="int32"))
lib["main"](a, b)
expected_b = np.array([0], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
