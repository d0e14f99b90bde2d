"""Builds a Relax module as a user's script would, and runs it on TVM's virtual machine."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Callable

import numpy as np
import tvm
import tvm.script
from serving import Json, progress, reply
from tvm import relax
from tvm_api import RELEASE
from tvm_compiling import apply_passes, pass_context


def _is_shape(value: Any) -> bool:
    return type(value).__name__.startswith("Shape")


def _packed(value_type: Any, arrays: Iterator[Any]) -> Any:
    """A parameter's value, from as many of the flattened arguments as it takes."""
    if hasattr(value_type, "fields"):
        return tuple(_packed(field, arrays) for field in value_type.fields)
    array = next(arrays)
    return tvm.runtime.ShapeTuple(array.numpy().tolist()) if _is_shape(value_type) else array


def _flattened(value: Any) -> list[Json]:
    if hasattr(value, "numpy"):
        array = value.numpy()
    elif _is_shape(value) or isinstance(value, int):
        array = np.array(value if isinstance(value, int) else list(value), "int64")
    else:
        return [array for field in value or () for array in _flattened(field)]
    dtype = str(getattr(value, "dtype", "int64"))
    return [{"dtype": dtype, "shape": array.shape, "bytes": list(array.tobytes())}]


def compile_graph(job: Json) -> Callable[[], Callable[[int, list[list[Any]]], None]]:
    """Gives a function that loads the code; that gives one which runs it and sends the results."""
    module = tvm.script.from_source(job["function"])
    params = module[job["entry"]].params
    types = [param.ty if RELEASE >= (0, 26) else param.struct_info for param in params]
    module = apply_passes(module, job)
    progress.enter("", "schedule")
    target = tvm.target.Target(job["options"]["target"])
    with pass_context(job["options"]):
        progress.enter("", "pass")
        if job["uses_target_pipeline"]:
            built = tvm.compile(module, target, relax_pipeline=relax.get_default_pipeline(target))
        else:
            built = (tvm.compile if RELEASE >= (0, 20) else relax.build)(module, target)

    def load() -> Callable[[int, list[list[Any]]], None]:
        entry = relax.VirtualMachine(built, tvm.cpu())[job["entry"]]

        def run(index: int, runs: list[list[Any]]) -> None:
            results = [
                _flattened(entry(*(_packed(each, arrays) for each in types)))
                for arrays in map(iter, runs)
            ]
            reply({"job": index, "results": results})

        return run

    return load
