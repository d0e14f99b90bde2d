"""Starts a TVM worker: imports TVM, proves that it works, and serves requests."""

from __future__ import annotations

import gc
import importlib.metadata
import os
import signal
import sys
from contextlib import suppress

from serving import progress, reply, reply_raised, serve

PROBE = """
@T.prim_func
def main(A: T.Buffer((4,), "int32")):
    for i in range(4):
        A[i] = i * 3
"""


def installed_packages() -> dict[str, str]:
    versions = {}
    for package in ("apache-tvm", "apache-tvm-ffi", "numpy"):
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[package] = importlib.metadata.version(package)
    return versions


def self_test() -> str:
    """Returns TVM's version. A mismatched apache-tvm-ffi imports, and fails only when used."""
    progress.enter("importing TVM")
    import numpy as np
    import tvm
    import tvm.script
    import tvm_api

    # TVM's own handler spends seconds on a backtrace that a stripped library cannot give.
    signal.signal(signal.SIGSEGV, signal.SIG_DFL)
    progress.enter("parsing TVMScript")
    module = tvm.IRModule({"main": tvm.script.from_source(PROBE)})
    progress.enter("saving IR as JSON")
    tvm.ir.load_json(tvm.ir.save_json(module))
    progress.enter("compiling for LLVM")
    library = tvm_api.build(module, target="llvm")
    progress.enter("running compiled code")
    tensor = (tvm.runtime.tensor if tvm_api.RELEASE >= (0, 22) else tvm.nd.array)(
        np.zeros(4, "int32")
    )
    library["main"](tensor)
    np.testing.assert_array_equal(tensor.numpy(), [0, 3, 6, 9])
    # The first error loads the symbol tables; every server inherits them.
    with suppress(Exception):
        library["main"]()
    with suppress(Exception):
        tvm_api.tir.floordiv(tvm_api.tir.Var("x", "int32"), 0)
    return str(tvm.__version__)


def main() -> None:
    sys.setrecursionlimit(20_000)
    # This file's folder is the worker's own, and serves for object files too.
    os.chdir(os.path.dirname(os.path.abspath(__file__)))
    reply({"packages": installed_packages(), "python": sys.version.split()[0]})
    progress.begin("start")
    try:
        version = self_test()
        import tvm_requests
    except Exception as error:
        reply_raised(0, error)
        return
    reply({"version": version})
    # A collection would touch, and so copy, every page that a server shares with this process.
    gc.freeze()
    serve(
        {
            "alone": tvm_requests.execute_alone,
            "batch": tvm_requests.execute_batch,
            "trace": tvm_requests.trace,
            "script": tvm_requests.run_script,
        }
    )


if __name__ == "__main__":
    main()
    # Tearing TVM down takes longer than most requests.
    os._exit(0)
