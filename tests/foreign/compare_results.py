"""Holds `tirade run`, on the reference and on builtin, to the results that TVM left in a folder.

Usage: compare_results.py TIRADE FOLDER LEAST

Fails if any result differs, or if the folder has fewer than LEAST functions.
"""

import pathlib
import subprocess
import sys

import numpy as np

# TVM's math functions are formulas, and it may keep float16 sums in any order or precision.
TOLERANCES = {"float16": 2e-2, "float32": 1e-4, "float64": 1e-6}


def difference(tirade, script, target):
    """What is wrong with the target's results, if anything."""
    output = script.with_suffix(f".{target}.npz")
    inputs = script.with_suffix(".in.npz")
    command = [tirade, "run", script, "--target", target, "--inputs", inputs, "-o", output]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        return (done.stderr or done.stdout).strip()
    actual = np.load(output)
    for name, expected in np.load(script.with_suffix(".out.npz")).items():
        if name not in actual and expected.ndim == 0:
            continue
        tolerance = TOLERANCES.get(str(expected.dtype), 0)
        if (actual[name].dtype, actual[name].shape) != (expected.dtype, expected.shape):
            return f"{name} has another dtype or shape"
        close = np.allclose(actual[name], expected, tolerance, tolerance, equal_nan=True)
        if not (close if tolerance else np.array_equal(actual[name], expected)):
            return f"{name} is {actual[name].ravel()[:8]}..., not {expected.ravel()[:8]}..."
    return None


def main(tirade, folder, least):
    scripts = sorted(pathlib.Path(folder).glob("*.py"))
    failed = set()
    for script in scripts:
        for target in ["reference", "builtin"]:
            if problem := difference(tirade, script, target):
                print(f"{script.name} on {target}: {problem}")
                failed.add(script)
    print(f"{len(scripts) - len(failed)} of {len(scripts)} functions give TVM's results")
    return 1 if failed or len(scripts) < int(least) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
