"""Saves the `x` that each argument, a line of Python, leaves. Usage: OUT.npz LINE..."""

import sys

import ml_dtypes
import numpy as np

arrays = {}
for number, line in enumerate(sys.argv[2:]):
    names = {"np": np, "ml_dtypes": ml_dtypes}
    exec(line, names)
    arrays[str(number)] = np.array(names["x"], order="C")
np.savez(sys.argv[1], **arrays)
