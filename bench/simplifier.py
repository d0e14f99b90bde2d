"""Compares our simplifier with TVM's on the indices that splits, fusions and reshapes produce.

Run it with a Python that has TVM 0.27:  python bench/simplifier.py build/tirade
Both get the same expressions and loop ranges. Sizes count operators and leaves.
"""

import argparse
import ast
import math
import os
import random
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Problem:
    loops: dict[str, int]
    index: str


def factorization(rng: random.Random, total: int) -> list[int]:
    shape: list[int] = []
    while len(shape) < 3 and total > 1:
        shape.append(rng.choice([d for d in range(2, total + 1) if total % d == 0][:5]))
        total //= shape[-1]
    shape += [total] if total > 1 else []
    rng.shuffle(shape)
    return shape


def flatten(indices: list[str], shape: list[int]) -> str:
    flat = indices[0]
    for index, extent in zip(indices[1:], shape[1:], strict=True):
        flat = f"({flat} * {extent} + {index})"
    return flat


def unflatten(flat: str, shape: list[int]) -> list[str]:
    return [f"({flat} // {math.prod(shape[k + 1 :])} % {n})" for k, n in enumerate(shape)]


def pick_index(rng: random.Random, indices: list[str], shape: list[int]) -> str:
    return flatten(indices, shape) if rng.random() < 0.6 else rng.choice(indices)


def reshape_chain(rng: random.Random, transposes: bool) -> Problem:
    total = rng.choice([24, 48, 60, 64, 72, 96, 120, 180, 256, 360])
    shape = factorization(rng, total)
    loops = {f"v{k}": extent for k, extent in enumerate(shape)}
    indices = list(loops)
    for _ in range(rng.randint(1, 3)):
        flat = flatten(indices, shape)
        shape = factorization(rng, total)
        indices = unflatten(flat, shape)
        if transposes and rng.random() < 0.5:
            order = rng.sample(range(len(shape)), len(shape))
            indices, shape = [indices[k] for k in order], [shape[k] for k in order]
    return Problem(loops, pick_index(rng, indices, shape))


def schedule_chain(rng: random.Random, reorders: bool) -> Problem:
    shape = [rng.choice([4, 6, 7, 8, 12, 16, 30]) for _ in range(rng.randint(2, 3))]
    nest = [(f"v{k}_", extent) for k, extent in enumerate(shape)]
    index = pick_index(rng, [name for name, _ in nest], shape)
    for step in range(rng.randint(2, 6)):
        at = rng.randrange(len(nest))
        name, extent = nest[at]
        if at + 1 < len(nest) and rng.random() < 0.5:
            (inner, count), fused = nest[at + 1], f"f{step}_"
            index = index.replace(name, f"({fused} // {count})")
            index = index.replace(inner, f"({fused} % {count})")
            nest[at : at + 2] = [(fused, extent * count)]
        else:
            factor = rng.choice([2, 3, 4, 8])
            index = index.replace(name, f"(o{step}_ * {factor} + i{step}_)")
            nest[at : at + 1] = [(f"o{step}_", -(-extent // factor)), (f"i{step}_", factor)]
        if reorders and rng.random() < 0.4:
            rng.shuffle(nest)
    return Problem(dict(nest), index)


def size(expression: ast.expr) -> int:
    if isinstance(expression, ast.BinOp):
        return 1 + size(expression.left) + size(expression.right)
    if isinstance(expression, ast.Call):
        return 1 + sum(map(size, expression.args))
    return 1


def parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def by_tirade(program: str, problems: list[Problem]) -> list[ast.expr]:
    lines = ["@T.prim_func", 'def main(A: T.Buffer((1,), "int32")):']
    for problem in problems:
        extents = ", ".join(map(str, problem.loops.values()))
        lines.append(f"    for {', '.join(problem.loops)} in T.grid({extents}):")
        lines.append(f"        A[0] = {problem.index}")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "indices.py")
        script.write_text("\n".join(lines) + "\n")
        command = [program, "compile", str(script), "--passes", "StmtSimplify", "--emit", "script"]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    stores = [node for node in ast.walk(ast.parse(output)) if isinstance(node, ast.Assign)]
    return [store.value for store in sorted(stores, key=lambda store: store.lineno)]


def by_tvm(tvm: Any, problem: Problem) -> ast.expr:
    analyzer = tvm.sym.Analyzer()
    variables = {name: tvm.tirx.Var(name, "int32") for name in problem.loops}
    for name, extent in problem.loops.items():
        analyzer.bind(variables[name], tvm.ir.Range(0, extent))
    return parsed(str(analyzer.simplify(eval(problem.index, variables))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tirade", help="the tirade program")
    parser.add_argument("--count", type=int, default=500, help="chains of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", type=int, default=0, help="print this many of our losses")
    arguments = parser.parse_args()
    os.environ["TOPHUB_LOCATION"] = "NONE"
    import tvm

    rng = random.Random(arguments.seed)
    print("| Chain | Nodes given | Tirade | TVM | Smaller | Equal | Larger |")
    print("|---|---|---|---|---|---|---|")
    for kind, make, permutes in [
        ("split, fuse", schedule_chain, False),
        ("split, fuse, reorder", schedule_chain, True),
        ("reshape", reshape_chain, False),
        ("reshape, transpose", reshape_chain, True),
    ]:
        problems = [make(rng, permutes) for _ in range(arguments.count)]
        results = zip(problems, by_tirade(arguments.tirade, problems), strict=True)
        rows = [(problem, ours, by_tvm(tvm, problem)) for problem, ours in results]
        sizes = [(size(parsed(p.index)), size(ours), size(theirs)) for p, ours, theirs in rows]
        means = [f"{sum(column) / len(rows):.1f}" for column in zip(*sizes, strict=True)]
        signs = [(ours > theirs) - (ours < theirs) for _, ours, theirs in sizes]
        print("|", " | ".join([kind, *means, *(str(signs.count(s)) for s in (-1, 0, 1))]), "|")
        losses = [row for row, sign in zip(rows, signs, strict=True) if sign > 0]
        for problem, ours, theirs in sorted(losses, key=lambda row: size(row[1]))[: arguments.show]:
            print(f"{problem}\n  ours {ast.unparse(ours)}\n  TVM  {ast.unparse(theirs)}")


if __name__ == "__main__":
    main()
