#!/usr/bin/env python3
"""Runs one campaign on TVM, prints its rate, and runs every reproducer under plain Python.

usage: tvm_campaign.py TIRADE FOLDER [--target tvm@0.27] [--time 5m] [--gen G] [--seed S]
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
from collections import Counter
from typing import Any

OFFLINE = {**os.environ, "TOPHUB_LOCATION": "NONE", "ORT_DISABLE_TELEMETRY": "1"}
# A script that fails in one of these ways is broken, and shows nothing about TVM.
SCRIPT_ERRORS = ("NameError", "SyntaxError", "ImportError", "ModuleNotFoundError", "AttributeError")


def tirade_json(*arguments: str) -> Any:
    output = subprocess.run([*arguments, "--json"], stdout=subprocess.PIPE, check=False).stdout
    return json.loads(output)


def fails_by_itself(python: str, reproducer: str) -> bool:
    run = subprocess.run([python, reproducer], env=OFFLINE, capture_output=True, check=False)
    last_line = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return run.returncode != 0 and not last_line.startswith(SCRIPT_ERRORS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tirade")
    parser.add_argument("folder")
    parser.add_argument("--target", default="tvm@0.27")
    parser.add_argument("--time", default="5m")
    known, passed_on = parser.parse_known_args()

    target = ("--target", known.target)
    python = tirade_json(known.tirade, "doctor", *target)["python"]
    settings = ("--time", known.time, "--jobs", "1", "-o", known.folder, *passed_on)
    campaign = tirade_json(known.tirade, "fuzz", *target, *settings)
    findings, cases = campaign["findings"], campaign["cases"]
    print(f"{cases} cases: {campaign['verdicts']}")
    seconds, cpu_seconds = campaign["seconds"], campaign["cpu_seconds"]
    print(f"{cases / seconds:.0f} a second, {cases / cpu_seconds:.0f} a CPU-second")
    print(
        f"{len(findings)} findings: {dict(Counter(each['verdict'] for each in findings))}",
        flush=True,
    )
    quiet = [each["id"] for each in findings if not fails_by_itself(python, each["reproducer"])]
    print(
        f"{len(findings) - len(quiet)} reproducers fail under plain Python; these do not: {quiet}"
    )


if __name__ == "__main__":
    main()
