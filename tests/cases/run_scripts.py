"""Runs each script in a process of its own, and prints "ok" or "failed" for it.

The processes are forked, so that TVM is imported only once.
"""

import multiprocessing
import runpy
import sys

import tvm.script  # noqa: F401

for path in sys.argv[1:]:
    child = multiprocessing.get_context("fork").Process(target=runpy.run_path, args=(path,))
    child.start()
    child.join()
    print("failed" if child.exitcode else "ok", flush=True)
