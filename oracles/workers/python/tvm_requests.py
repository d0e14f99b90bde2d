"""The requests that a TVM worker answers."""

from __future__ import annotations

import ctypes
import glob
import mmap
import os
import runpy
import subprocess
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from typing import Any, Callable

import numpy as np
import tvm
from serving import Json, address_of, fork, map_arena, progress, reply, reply_raised, run_isolated
from tvm_api import from_dlpack, structural_equal, tir, write_object
from tvm_batch import TABLE_SLOTS, join, table_entries
from tvm_compiling import compile_module, prepare
from tvm_graphs import compile_graph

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


def _load_graph(load: Any, request: Json) -> Runner:
    run_all, arena = load(), map_arena(request["arena"])

    def run(index: int) -> None:
        runs = request["jobs"][index]["runs"]
        run_all(index, [[_argument(arena, argument) for argument in each] for each in runs])

    return run


def execute_alone(request: Json) -> None:
    """Builds each job as a user's script would, and calls it through TVM's own JIT."""
    jobs = request["jobs"]
    for index, job in enumerate(jobs):
        progress.begin("parse", index)
        try:
            if "entry" in job:
                load = partial(_load_graph, compile_graph(job))
            else:
                load = partial(_load_alone, compile_module(prepare(job), job["options"]))
        except Exception as error:
            reply_raised(index, error)
        else:
            run_isolated(jobs, [index], partial(load, request))


def _load_batch(path: str, request: Json) -> Runner:
    library = tvm.runtime.load_module(path)
    arena = map_arena(request["arena"])
    table = np.frombuffer(mmap.mmap(-1, TABLE_SLOTS * 8), "uint64")
    table_tensor = from_dlpack(table.__dlpack__())

    def run(index: int) -> None:
        job = request["jobs"][index]
        for arguments in job["runs"]:
            entries = table_entries(address_of(arena), arguments)
            table[: len(entries)] = entries
            library[job["object"]](job["number"], table_tensor)

    return run


def _compile_group(members: dict[int, Any], jobs: list[Json], is_doomed: bool = False) -> bool:
    """Gives an object file to each member that compiles, halving the group to find the others."""
    indices = list(members)
    progress.begin("pass", indices[0], indices[-1])
    if not is_doomed or len(indices) == 1:
        first = jobs[indices[0]]
        symbol = f"group{first['number']}"
        try:
            joined = join({jobs[index]["number"]: members[index] for index in indices}, symbol)
            write_object(compile_module(joined, first["options"]), symbol + ".o")
        except Exception as error:
            if len(indices) == 1:
                reply_raised(indices[0], error)
                return False
        else:
            # The supervisor hands this back if we die, so that the work is not done again.
            reply({"jobs": indices, "object": symbol})
            for index in indices:
                jobs[index]["object"] = symbol
            return True
    middle = len(indices) // 2
    is_doomed = _compile_group({index: members[index] for index in indices[:middle]}, jobs)
    _compile_group({index: members[index] for index in indices[middle:]}, jobs, is_doomed)
    return False


def _prepared(alike: Iterable[tuple[int, Json]]) -> Iterator[tuple[int, Any]]:
    for index, job in alike:
        progress.begin("parse", index)
        try:
            yield index, prepare(job)["main"]
        except Exception as error:
            reply_raised(index, error)


def execute_batch(request: Json) -> None:
    """Builds the jobs in groups. Linking objects takes a third of the time of TVM's JIT."""
    jobs = request["jobs"]
    unbuilt = [(index, job) for index, job in enumerate(jobs) if "object" not in job]
    for (size, _), alike in groupby(unbuilt, lambda each: (each[1]["group"], each[1]["options"])):
        functions = _prepared(alike)
        while members := dict(islice(functions, size)):
            _compile_group(members, jobs)
    built = [index for index, job in enumerate(jobs) if "object" in job]
    for index in built:
        if not jobs[index]["runs"]:
            reply({"job": index})
    if runnable := [index for index in built if jobs[index]["runs"]]:
        progress.begin("link", runnable[0])
        objects = sorted({jobs[index]["object"] + ".o" for index in runnable})
        # The loader would answer a name that it has seen with the library that it has.
        for old in glob.glob("batch*.so"):
            os.unlink(old)
        path = os.path.abspath(f"batch{time.monotonic_ns()}.so")
        subprocess.run(["ld", "-shared", "-z", "muldefs", "-o", path, *objects], check=True)
        run_isolated(jobs, runnable, partial(_load_batch, path, request))


def trace(request: Json) -> None:
    """Sends the function after each step that changes it, up to the packed-call wrapper."""
    job = request["jobs"][0]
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
            compile_module(prepare(job, after), job["options"], before, after)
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
