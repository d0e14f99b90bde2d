"""The requests that a TVM worker answers."""

from __future__ import annotations

import ctypes
import mmap
import os
import runpy
import subprocess
from functools import partial
from typing import Any, Callable

import numpy as np
import tvm
from serving import Json, address_of, fork, map_arena, progress, reply, reply_raised, run_isolated
from tvm_api import from_dlpack, structural_equal, tir, write_object
from tvm_batch import TABLE_SLOTS, join, table_entries
from tvm_compiling import compile_module, prepare

Runner = Callable[[int], None]

DLTENSOR_DTYPE_OFFSET = 20


class StopCompilingError(Exception):
    """Ends a build that has gone as far as the request needs."""


def _argument(arena: Any, argument: Json) -> Any:
    """A scalar, or a tensor over the arena itself, so that the guard pages are next to it."""
    dtype = tvm.DataType(argument["dtype"])
    if argument["scalar"]:
        is_brain_float = argument["dtype"] == "bfloat16"
        value = np.frombuffer(
            arena, "uint16" if is_brain_float else argument["dtype"], 1, argument["offset"]
        )
        return ((value.astype("uint32") << 16).view("float32") if is_brain_float else value).item()
    # NumPy has no bfloat16 and no vectors, so the dtype is set in the DLTensor afterwards.
    array: Any = np.ndarray(argument["shape"], "uint8", arena, argument["offset"])
    capsule = array.__dlpack__()
    get_pointer = ctypes.pythonapi.PyCapsule_GetPointer
    get_pointer.restype, get_pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    field = ctypes.c_uint32.from_address(get_pointer(capsule, b"dltensor") + DLTENSOR_DTYPE_OFFSET)
    field.value = int(dtype.type_code) | dtype.bits << 8 | dtype.lanes << 16
    return from_dlpack(capsule)


def _load_alone(library: Any, request: Json) -> Runner:
    function, arena = library["main"], map_arena(request["arena"])

    def run(index: int) -> None:
        for arguments in request["jobs"][index]["runs"]:
            function(*(_argument(arena, argument) for argument in arguments))

    return run


def execute_alone(request: Json) -> None:
    """Builds each job as a user's script would, and calls it through TVM's own JIT."""
    jobs, options = request["jobs"], request["options"]
    for index, job in enumerate(jobs):
        progress.begin("parse", index)
        try:
            library = compile_module(prepare(job, options), options)
        except Exception as error:
            reply_raised(index, error)
        else:
            run_isolated(jobs, [index], partial(_load_alone, library, request))


def _load_batch(symbols: dict[int, str], request: Json) -> Runner:
    library = tvm.runtime.load_module(os.path.abspath("batch.so"))
    arena = map_arena(request["arena"])
    table = np.frombuffer(mmap.mmap(-1, TABLE_SLOTS * 8), "uint64")
    table_tensor = from_dlpack(table.__dlpack__())

    def run(index: int) -> None:
        for arguments in request["jobs"][index]["runs"]:
            entries = table_entries(address_of(arena), arguments)
            table[: len(entries)] = entries
            library[symbols[index]](index, table_tensor)

    return run


def _compile_group(members: dict[int, Any], options: Json, symbols: dict[int, str]) -> None:
    """Writes object files for the members that compile, halving the group to find any others."""
    numbers = list(members)
    progress.begin("pass", numbers[0], numbers[-1])
    symbol = f"group{numbers[0]}"
    try:
        write_object(compile_module(join(members, symbol), options), symbol + ".o")
        symbols.update(dict.fromkeys(numbers, symbol))
    except Exception as error:
        if len(numbers) == 1:
            reply_raised(numbers[0], error)
            return
        for half in (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]):
            _compile_group({number: members[number] for number in half}, options, symbols)


def execute_batch(request: Json) -> None:
    """Builds the jobs in groups. Linking objects takes a third of the time of TVM's JIT."""
    jobs, options = request["jobs"], request["options"]
    functions = []
    for index, job in enumerate(jobs):
        progress.begin("parse", index)
        try:
            functions.append((index, prepare(job, options)["main"]))
        except Exception as error:
            reply_raised(index, error)
    symbols: dict[int, str] = {}
    for first in range(0, len(functions), request["group"]):
        _compile_group(dict(functions[first : first + request["group"]]), options, symbols)
    for index in list(symbols):
        if not jobs[index]["runs"]:
            reply({"job": index})
            del symbols[index]
    if not symbols:
        return
    progress.begin("link", 0, len(jobs) - 1)
    objects = sorted({symbol + ".o" for symbol in symbols.values()})
    subprocess.run(["ld", "-shared", "-z", "muldefs", "-o", "batch.so", *objects], check=True)
    run_isolated(jobs, list(symbols), partial(_load_batch, symbols, request))


def trace(request: Json) -> None:
    """Sends the function after each step that changes it, up to the packed-call wrapper."""
    job, options = request["jobs"][0], request["options"]
    bodies: list[Any] = []
    unwrapped: list[Any] = []

    def after(name: str, module: Any) -> None:
        function = module["main"]
        # A schedule may change the IR in place, so the body that was kept proves nothing.
        may_differ = not bodies or name.startswith("sch.")
        if may_differ or not structural_equal(bodies[-1], function.body, map_free_vars=True):
            reply({"stage": name, "function": function.script()})
            bodies.append(function.body)

    def before(name: str, module: Any) -> None:
        if name == "MakePackedAPI":
            unwrapped.append(module)
            raise StopCompilingError

    progress.begin("parse")
    try:
        try:
            compile_module(prepare(job, options, after), options, before, after)
        except Exception:
            if not unwrapped:
                raise
        progress.enter("LowerIntrin", "pass")
        after("LowerIntrin", tir.transform.LowerIntrin()(unwrapped[0]))
        reply({"job": 0})
    except Exception as error:
        reply_raised(0, error)


def run_script(request: Json) -> None:
    """Runs a reproducer that Tirade wrote, as `python repro.py` would."""

    def run() -> None:
        runpy.run_path(request["path"], run_name="__main__")

    progress.begin("run")
    reply({"job": 0, "exit": os.waitpid(fork(run), 0)[1]})
