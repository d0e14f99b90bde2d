# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: LoopPartition: Annotate,Cast,compare", seen = ["0.27.0.post1"] }
# ///

# the compiled code wrote outside A
import ctypes
import mmap

import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    for i in range(4):
        for j in T.serial(2, annotations={"pragma_loop_partition_hint": 1}):
            A[j] = T.Cast("int32", i <= j)


lib = tvm.compile(main, target="llvm")
margins = []


def guarded(shape, dtype, size):
    """A tensor of `size` bytes between margins of junk, and those between unreadable pages."""
    page, padded = mmap.PAGESIZE, max(-(-size // 64) * 64, 64)
    end = page + -(-padded // page) * page
    raw = np.frombuffer(mmap.mmap(-1, end + page), "uint8")
    raw[:] = 0xA5
    for start in (raw.ctypes.data, raw.ctypes.data + end):
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(start), ctypes.c_size_t(page), 0)
    margins.extend([raw[page : end - padded], raw[end - padded + size : end]])
    return tvm.runtime.from_dlpack(raw[end - padded : end])._create_view(shape, dtype)


a = guarded((2,), "int32", 8).copyfrom(np.full((2,), 0, dtype="int32"))
lib["main"](a)
assert all((margin == 0xA5).all() for margin in margins), "a write out of bounds"
expected_a = np.full((2,), 0, dtype="int32")
np.testing.assert_array_equal(a.numpy(), expected_a)
