"""Sets the built-in compiler beside TVM: the time to compile each kernel, and the time it runs.

Run it with a Python that has TVM 0.27. Both compilers get the same text, LLVM level and CPU, and
both results run on one thread, on the same arrays. Every figure is the least CPU time of several.
"""

import argparse
import ctypes
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.update(TOPHUB_LOCATION="NONE", TVM_NUM_THREADS="1", OMP_NUM_THREADS="1")

import numpy as np  # noqa: E402
import tvm  # noqa: E402

BENCH = Path(__file__).resolve().parent
COMPILE_RUNS = 3
TIMING_ROUNDS = 25
ROUND_MILLISECONDS = 4.0
# Below this, the figure is mostly the cost of a call from Python.
SHORTEST_RUN_MICROSECONDS = 5
# For the difference between the two results, as a share of the largest value.
TOLERANCE = {"float16": 2e-3, "float32": 1e-5}


def cpu_milliseconds(action: Callable[[], object], repeats: int = 1) -> float:
    start = time.thread_time()
    for _ in range(repeats):
        action()
    return (time.thread_time() - start) * 1e3 / repeats


def with_target(kernel: Path, level: int, mcpu: str, folder: Path) -> Path:
    target = {"kind": "llvm", "opt-level": level} | ({"mcpu": mcpu} if mcpu else {})
    text = kernel.read_text()
    if 'target="llvm"' not in text:
        sys.exit(f'{kernel}: it must end in lib = tvm.compile(..., target="llvm")')
    script = folder / f"{kernel.stem}_{level}.py"
    script.write_text(text.replace('target="llvm"', f"target={json.dumps(target)}"))
    return script


def tvm_compile(script: Path) -> tuple[Any, Any]:
    """The function and its code. The look-up counts, since TVM's JIT runs only then."""
    names = runpy.run_path(str(script))
    return names["main"], names["lib"]["main"]


def compare_compiling(script: Path, build: Path) -> str:
    theirs = min(cpu_milliseconds(lambda: tvm_compile(script)) for _ in range(COMPILE_RUNS))
    command = [str(build / "bench/bench_compile_time"), str(script), str(COMPILE_RUNS)]
    stages = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    ours = sum(stages.values())
    return f"{theirs:9.1f} {ours:7.2f} {ours / theirs:6.3f}"


def random_arguments(function: Any) -> list[Any]:
    generator = np.random.default_rng(0)
    arrays = []
    for buffer in function.params:
        dtype = str(buffer.dtype)
        values = generator.standard_normal([int(extent) for extent in buffer.shape])
        arrays.append((values * (20 if "int" in dtype else 1)).astype(dtype))
    return arrays


def tirade_entry(script: Path, build: Path) -> Any:
    library = script.with_suffix(".so")
    command = [str(build / "tirade"), "compile", str(script), "--emit", "so", "-o", str(library)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    entry = ctypes.CDLL(str(library)).tirade_main
    entry.restype = ctypes.c_char_p
    return entry


def compare_running(script: Path, build: Path) -> str:
    function, their_entry = tvm_compile(script)
    our_entry = tirade_entry(script, build)
    arrays = random_arguments(function)
    tensors = [tvm.runtime.tensor(array) for array in arrays]
    pointers = [ctypes.c_void_p(np.from_dlpack(tensor).ctypes.data) for tensor in tensors]

    their_entry(*tensors)
    expected = [tensor.numpy() for tensor in tensors]
    for tensor, array in zip(tensors, arrays):
        tensor.copyfrom(array)
    if (failure := our_entry(*pointers)) is not None:
        sys.exit(f"{script.stem}: {failure.decode()}")
    for tensor, wanted in zip(tensors, expected):
        allowed = TOLERANCE.get(wanted.dtype.name, 0) * float(np.abs(wanted).max())
        np.testing.assert_allclose(tensor.numpy(), wanted, rtol=0, atol=allowed, equal_nan=False)

    calls = [lambda: their_entry(*tensors), lambda: our_entry(*pointers)]
    repeats = max(1, int(ROUND_MILLISECONDS / cpu_milliseconds(calls[0], 3)))
    # In turns, so that both meet the same noise.
    rounds = [[cpu_milliseconds(call, repeats) for call in calls] for _ in range(TIMING_ROUNDS)]
    theirs, ours = np.min(rounds, axis=0) * 1e3
    if theirs < SHORTEST_RUN_MICROSECONDS:
        return f"{'too short to time':>24}"
    return f"{theirs:9.1f} {ours:7.1f} {theirs / ours:6.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", type=Path, help="default: all in bench/kernels")
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    parser.add_argument("--mcpu", default="", help="default: the baseline CPU")
    options = parser.parse_args()

    print(f"TVM {tvm.__version__}, CPU {options.mcpu or 'baseline'}")
    print(f"{'':22} {'compile at level 0, ms':>24} {'at level 3, ms':>24} {'run, us':>24}")
    print(f"{'kernel':22}" + "       TVM  Tirade  share" * 2 + "       TVM  Tirade faster")
    with tempfile.TemporaryDirectory() as folder:
        for kernel in options.kernels or sorted(BENCH.glob("kernels/*.py")):
            scripts = [with_target(kernel, level, options.mcpu, Path(folder)) for level in (0, 3)]
            columns = [compare_compiling(script, options.build) for script in scripts]
            running = compare_running(scripts[-1], options.build)
            print(f"{kernel.stem:22}", *columns, running, flush=True)


if __name__ == "__main__":
    main()
