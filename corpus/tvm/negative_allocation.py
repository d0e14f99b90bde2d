# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "crash", signature = "crash: LowerTVMBuiltin: value >= N", seen = ["0.27.0.post1"] }
# ///

# InternalError: Check failed: (value >= 0) is false: cannot make uint from negative value -2
import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main():
    A = T.alloc_buffer((2,), "int32")
    for i in range(2):
        A[i * -1 % 2] = 0


lib = tvm.compile(main, target="llvm")
lib["main"]()
