# /// script
# dependencies = []
# [tool.tirade]
# format = 1
# known.builtin = { verdict = "miscompile", signature = "miscompile: LLVM codegen: Cast,branch,compare", seen = ["0.1.0"] }
# ///

# the compiled code died with SIGSEGV
import subprocess
import sys

# Tirade reads the rest of this file, which therefore needs no TVM.
sys.exit(subprocess.call(["tirade", "check", __file__, "--target", "builtin"]))

import ctypes
import mmap

import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "float64"), B: T.Buffer((1,), "int32")):
    for i in range(2):
        B[0] = T.Cast("int32", T.Select(T.Cast("float64", i) < T.float64(0.0), A[7], T.float64(1.0)) > T.float64(0.0))


lib = tvm.compile(main, target=tvm.target.Target({"kind": "llvm", "opt-level": 0, "mcpu": "x86-64-v3"}))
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


a = guarded((8,), "float64", 64).copyfrom(np.full((8,), 0.0, dtype="float64"))
b = guarded((1,), "int32", 4).copyfrom(np.array([0], dtype="int32"))
lib["main"](a, b)
assert all((margin == 0xA5).all() for margin in margins), "a write out of bounds"
expected_b = np.array([1], dtype="int32")
np.testing.assert_array_equal(b.numpy(), expected_b)
