"""Takes one job from its function, through its recipe, to a library, saying where it is."""

from __future__ import annotations

import importlib
from typing import Any, Callable

import tvm
import tvm.script
from serving import Json, progress
from tvm_api import build, s_tir
from tvm_builder import Builder

# Passes that only run other passes.
CONTAINERS = ("sequential", "_pipeline")
# The last pass of every pipeline; what follows is code generation.
LAST_PASS = "LowerIntrin"

Listener = Callable[[str, Any], None]


def _ignore(_name: str, _module: Any) -> None:
    pass


@tvm.instrument.pass_instrument
class PassTracker:
    def __init__(self, before: Listener, after: Listener) -> None:
        self.before, self.after = before, after
        self.depth = 0

    def run_before_pass(self, module: Any, info: Any) -> None:
        name = info.name.rpartition(".")[2]
        if self.depth == 0 and name not in CONTAINERS:
            progress.enter(name, "pass")
            self.before(name, module)
        self.depth += self.depth > 0 or name not in CONTAINERS

    def run_after_pass(self, module: Any, _info: Any) -> None:
        if self.depth == 1:
            name = progress.step
            self.after(name, module)
            progress.enter("", "codegen" if name == LAST_PASS else "pass")
        self.depth = max(self.depth - 1, 0)


def pass_context(options: Json, before: Listener = _ignore, after: Listener = _ignore) -> Any:
    return tvm.transform.PassContext(
        opt_level=options["opt_level"],
        disabled_pass=options["disabled_passes"],
        config=Builder().attrs(options["config"]),
        instruments=[PassTracker(before, after)],
    )


def _call(function: Any, step: Json, builder: Builder) -> Any:
    return function(*map(builder.plain, step["arguments"][3:]), **builder.attrs(step["keywords"]))


def prepare(job: Json, after: Listener = _ignore) -> Any:
    """The module after the job's schedule and passes."""
    source = job["function"]
    is_text = isinstance(source, str)
    function = tvm.script.from_source(source) if is_text else Builder().function(source)
    module = tvm.IRModule({"main": function.with_attr("global_symbol", "main")})
    after("parser", module)
    builder = Builder()
    if job["schedule"]:
        progress.enter("Schedule", "schedule")
        schedule = s_tir.Schedule(module, error_render_level="fast")
        for step in job["schedule"]:
            progress.enter("sch." + step["name"])
            builder.names[step["result"]] = _call(getattr(schedule, step["call"]), step, builder)
            after(progress.step, schedule.mod)
        module = schedule.mod
    return apply_passes(module, job, after)


def apply_passes(module: Any, job: Json, after: Listener = _ignore) -> Any:
    builder = Builder()
    for step in job["passes"]:
        progress.enter(step["name"], "schedule")
        path, _, name = step["call"].rpartition(".")
        made = _call(getattr(importlib.import_module(path), name), step, builder)
        with pass_context(job["options"], after=after):
            module = made(module)
    return module


def compile_module(
    module: Any, options: Json, before: Listener = _ignore, after: Listener = _ignore
) -> Any:
    progress.enter("", "schedule")
    target = tvm.target.Target(options["target"])
    with pass_context(options, before, after):
        progress.enter("", "pass")
        return build(module, target=target)
