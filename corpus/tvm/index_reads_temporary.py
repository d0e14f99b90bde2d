# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: CompactBufferAllocation: leaves a name undefined", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: (it != flat_map_.end()) is false: Buffer A is used before its definition (AllocBuffer/DeclBuffer/PrimFunc param)
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main():
    A = T.alloc_buffer((1,), "int32")
    A[0] = 0
    B = T.alloc_buffer((1,), "int32")
    B[A[0]] = 1


lib = tvm.compile(main, target="llvm")
lib["main"]()
