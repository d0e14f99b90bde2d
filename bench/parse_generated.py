"""Has the TVM of this Python parse a sample of generated programs, written in its dialect."""

import argparse
import ast
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import tvm


def function_text(script: str) -> str:
    """The first function of a case, without the lines that would build and run it."""
    nodes = ast.walk(ast.parse(script))
    function = next(node for node in nodes if isinstance(node, ast.FunctionDef))
    first = function.decorator_list[0].lineno
    return textwrap.dedent("\n".join(script.splitlines()[first - 1 : function.end_lineno]))


def parses(path: Path) -> bool:
    text = function_text(path.read_text())
    try:
        tvm.script.from_source(text)
    except Exception as error:
        print(f"{path.name}: {error}\n{text}\n", file=sys.stderr)
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tirade", default="build/tirade")
    parser.add_argument("--gen", default="tir")
    parser.add_argument("--count", default="500")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()
    release = ".".join(tvm.__version__.split(".")[:2])
    with tempfile.TemporaryDirectory() as folder:
        command = [options.tirade, "gen", "--gen", options.gen, "--dialect", release, "-o", folder]
        command += ["--count", options.count, "--seed", options.seed]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        results = [parses(path) for path in sorted(Path(folder).glob("*.py"))]
    print(f"TVM {release} parsed {sum(results)} of {len(results)}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
