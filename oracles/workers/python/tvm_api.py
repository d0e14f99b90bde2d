"""One set of names for the parts of TVM that moved between releases."""

from __future__ import annotations

import importlib
from typing import Any

import tvm

RELEASE = tuple(int(part) for part in tvm.__version__.split(".")[:2])
HAS_TIRX = RELEASE >= (0, 24)

tir: Any = importlib.import_module("tvm.tirx" if HAS_TIRX else "tvm.tir")
s_tir: Any = importlib.import_module("tvm.s_tir" if HAS_TIRX else "tvm.tir")
T: Any = importlib.import_module("tvm.script.ir_builder." + ("tirx" if HAS_TIRX else "tir"))
IRBuilder: Any = importlib.import_module("tvm.script.ir_builder").IRBuilder

build: Any = tir.build if HAS_TIRX else tvm.build
from_dlpack: Any = (tvm.runtime if RELEASE >= (0, 22) else tvm.nd).from_dlpack
structural_equal: Any = importlib.import_module(
    "tvm_ffi" if HAS_TIRX else "tvm.ir"
).structural_equal


def dtype_of(expression: Any) -> str:
    return str(expression.ty.dtype if RELEASE >= (0, 26) else expression.dtype)


def buffer_of(function: Any, parameter: Any) -> Any:
    """The buffer that a parameter stands for, or None for a scalar."""
    if RELEASE < (0, 26):
        return function.buffer_map.get(parameter)
    return None if isinstance(parameter.ty, tvm.ir.PrimType) else parameter


def write_object(library: Any, path: str) -> None:
    (library.write_to_file if HAS_TIRX else library.save)(path)
