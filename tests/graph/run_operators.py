"""Runs single operators on real TVM, with nothing of Tirade's in between.

Reads the lines of `request_line` from the file that it is given, and prints a reply to each.
"""

import mmap
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import tvm
from tvm import relax, topi

TARGET = tvm.target.Target({"kind": "llvm", "opt-level": 0})


def read_array(text: str) -> Any:
    dtype, rank, *numbers = text.split()
    shape = [int(extent) for extent in numbers[: int(rank)]]
    bits = np.array([int(number) for number in numbers[int(rank) :]], "int64")
    return bits.astype(f"i{np.dtype(dtype).itemsize}").view(dtype).reshape(shape)


def write_arrays(value: Any) -> str:
    if hasattr(value, "numpy"):
        array = value.numpy()
    elif type(value).__name__.startswith("Shape"):
        array = np.array(list(value), "int64")
    else:
        return " ".join(write_arrays(field) for field in value)
    bits = array.reshape(-1).view(f"i{array.itemsize}")
    return " ".join(map(str, [array.dtype, array.ndim, *array.shape, *bits]))


def emit(builder: Any, call: str, params: list[Any]) -> Any:
    def evaluate(values: Any, **functions: Any) -> Any:
        return eval(call, {f"x{index}": value for index, value in enumerate(values)} | functions)

    if call.startswith("topi."):
        return builder.emit_te(lambda *values: evaluate(values, topi=topi, shape=list), *params)
    return builder.emit(evaluate(params, **vars(relax.op), shape=relax.ShapeExpr))


def run(request: str) -> str:
    call, *texts = request.split("\t")
    arrays = [read_array(text) for text in texts]
    params = [
        relax.Var(f"x{index}", relax.TensorType(array.shape, str(array.dtype)))
        for index, array in enumerate(arrays)
    ]
    builder = relax.BlockBuilder()
    with builder.function("main", params):
        builder.emit_func_output(emit(builder, call, params))
    with tvm.transform.PassContext(config={"tirx.disable_assert": True}):
        pipeline = relax.get_default_pipeline(TARGET)
        executable = tvm.compile(builder.get(), TARGET, relax_pipeline=pipeline)
    machine = relax.VirtualMachine(executable, tvm.cpu())
    return write_arrays(machine["main"](*map(tvm.runtime.tensor, arrays)))


def reply(request: str) -> str:
    try:
        return run(request)
    except Exception as error:
        return f"error {type(error).__name__}: {' '.join(str(error).split())[:200]}"


def main() -> None:
    requests = Path(sys.argv[1]).read_text().splitlines()
    # A child serves requests until it dies; this count of those begun survives it.
    begun = np.frombuffer(mmap.mmap(-1, 8), "int64")
    while begun[0] < len(requests):
        if os.fork() == 0:
            for request in requests[begun[0] :]:
                begun[0] += 1
                print(reply(request), flush=True)
            os._exit(0)
        if os.wait()[1] != 0:
            print("error: the process died", flush=True)


if __name__ == "__main__":
    main()
