"""The worker's side of the protocol that docs/targets.md describes; it knows no compiler."""

from __future__ import annotations

import ctypes
import json
import mmap
import os
import signal
import socket
import struct
import sys
import traceback
from typing import Any, Callable, NoReturn

Json = dict[str, Any]

CHANNEL, CONTROL, STATUS, ARENA = 3, 4, 5, 6
PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None)
_channel = socket.socket(fileno=CHANNEL)
_status = mmap.mmap(STATUS, mmap.PAGESIZE)


def reply(message: Json) -> None:
    _channel.sendall(json.dumps(message).encode() + b"\n")


class Progress:
    """Publishes what is about to run, in memory that outlives a segfault."""

    def __init__(self) -> None:
        self.first = self.last = 0
        self.phase = self.step = ""

    def begin(self, phase: str, first: int = 0, last: int | None = None) -> None:
        self.phase, self.first, self.last = phase, first, first if last is None else last
        self.enter("")

    def enter(self, step: str, phase: str | None = None) -> None:
        self.step, self.phase = step, phase or self.phase
        line = f"{self.first} {self.last} {self.phase} {step}\0".encode()
        _status[: len(line)] = line

    @staticmethod
    def published_job() -> int:
        return int(_status[: _status.find(b" ")])


progress = Progress()


def reply_raised(job: int, error: BaseException) -> None:
    reply(
        {
            "job": job,
            "raised": type(error).__name__,
            "phase": progress.phase,
            "pass": progress.step,
            "message": str(error),
            "log": "".join(traceback.format_exception(type(error), error, error.__traceback__)),
        }
    )


def fork(work: Callable[[], None]) -> int:
    """Starts a child that does the work and exits, and that dies with this process."""
    child = os.fork()
    if child == 0:
        _libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        _finish(work)
    return child


def _finish(work: Callable[[], None]) -> NoReturn:
    status = 1
    try:
        work()
        status = 0
    except SystemExit as leaving:
        status = 1 if leaving.code else 0
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


def map_arena(layout: Json) -> mmap.mmap:
    """The memory that holds all arguments, with its guard pages in force."""
    arena = mmap.mmap(ARENA, layout["bytes"])
    base = address_of(arena)
    for guard in layout["guards"]:
        _libc.mprotect(ctypes.c_void_p(base + guard), mmap.PAGESIZE, 0)
    return arena


def address_of(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def run_isolated(
    jobs: list[Json], indices: list[int], load: Callable[[], Callable[[int], None]]
) -> None:
    """Runs compiled code in a child, so that a fault costs one job and not the compiled batch."""

    def run_pending() -> None:
        progress.begin("jit", indices[0])
        try:
            run = load()
        except Exception as error:
            for index in indices:
                reply_raised(index, error)
            return
        for index in indices:
            progress.begin("run", index)
            signal.setitimer(signal.ITIMER_PROF, jobs[index]["run_seconds"])
            try:
                run(index)
                reply({"job": index})
            except Exception as error:
                reply_raised(index, error)
        signal.setitimer(signal.ITIMER_PROF, 0)

    # A lone job has nothing else to lose, and a fork would double its time.
    if len(indices) == 1:
        run_pending()
        return
    while indices:
        status = os.waitpid(fork(run_pending), 0)[1]
        if status == 0:
            return
        failed = progress.published_job()
        reply({"job": failed, "died": status, "progress": _status[: _status.find(b"\0")].decode()})
        indices = indices[indices.index(failed) + 1 :]


def serve(handlers: dict[str, Callable[[Json], None]]) -> None:
    """Forks a server from this warm process each time that the supervisor asks for one."""

    def answer_requests() -> None:
        for line in _channel.makefile("rb"):
            request = json.loads(line)
            handlers[request["op"]](request)
            reply({"end": True})

    while os.read(CONTROL, 1):
        server = fork(answer_requests)
        os.write(CONTROL, struct.pack("i", server))
        os.write(CONTROL, struct.pack("i", os.waitpid(server, 0)[1]))
