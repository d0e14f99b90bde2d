# /// script
# dependencies = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post1", "numpy"]
# [tool.tirade]
# format = 1
# known.tvm = { verdict = "miscompile", signature = "miscompile: sch.pad_einsum: axis binding outside its domain, init", seen = ["0.27.0.post1"] }
# ///

# the compiled code died with SIGSEGV
import ctypes
import mmap

import numpy as np
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 6), "int32"), C: T.Buffer((4,), "int32")):
    B = T.sblock_alloc_buffer((4, 4), "int32")
    for i, j in T.grid(4, 4):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj] + A[vi, vj + 1] + A[vi, vj + 2] + 5
    for i_1, k in T.grid(4, 4):
        with T.sblock("C"):
            vi_1, vk = T.axis.remap("SR", [i_1, k])
            with T.init():
                C[vi_1] = 0
            C[vi_1] = C[vi_1] + B[vi_1, vk]


sch = tvm.s_tir.Schedule(main)
try:
    sch.compute_at(sch.get_sblock("B"), sch.get_loops(sch.get_sblock("C"))[0], preserve_unit_loops=True)
    sch.pad_einsum(sch.get_sblock("C"), [3, 1])
except tvm.s_tir.ScheduleError:
    raise SystemExit(0)  # TVM may refuse a schedule.

lib = tvm.compile(sch.mod, target=tvm.target.Target({"kind": "llvm", "opt-level": 0}))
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


a_np = np.array(
    [[0, 0, -1, 5, -9, 8], [2, 8, 3, 3, 9, 0], [3, 0, -3, 4, 8, -7], [9, -2, -5, 9, 6, 9]],
    dtype="int32")
a = guarded((4, 6), "int32", 96).copyfrom(a_np)
c = guarded((4,), "int32", 16).copyfrom(np.full((4,), -37, dtype="int32"))
lib["main"](a, c)
assert all((margin == 0xA5).all() for margin in margins), "a write out of bounds"
expected_c = np.array([22, 74, 35, 58], dtype="int32")
np.testing.assert_array_equal(c.numpy(), expected_c)
