"""Runs a row in a child process, so that a contestant that hangs or crashes loses only itself."""

import mmap
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

TIME_LIMIT_SECONDS = 60

Result = TypeVar("Result")
Casualties = dict[str, str]
"""What happened to each contestant that brought an earlier attempt down."""

# Shared with the child, so that the parent can tell whose turn it was.
_running = mmap.mmap(-1, 64)


def _set_running(name: str) -> None:
    _running[:] = name.encode().ljust(len(_running))


@contextmanager
def turn_of(name: str) -> Iterator[None]:
    """Blames a crash or an overrun inside the block on the contestant `name`."""
    _set_running(name)
    signal.alarm(TIME_LIMIT_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        _set_running("")


def allow(seconds: int) -> None:
    """Restarts the current turn's clock, with extra time for work that is known to be slow."""
    signal.alarm(seconds + TIME_LIMIT_SECONDS)


def run_isolated(attempt: Callable[[Casualties], Result]) -> Result:
    """Repeats `attempt` in fresh children until one survives."""
    context = multiprocessing.get_context("fork")
    casualties: Casualties = {}
    while True:
        receiver, sender = context.Pipe(duplex=False)
        sys.stdout.flush()
        _set_running("")
        child = context.Process(target=lambda pipe: pipe.send(attempt(casualties)), args=[sender])
        child.start()
        sender.close()
        try:
            result: Result = receiver.recv()
            return result
        except EOFError:
            pass
        finally:
            child.join()
        culprit, status = _running[:].decode().strip(), child.exitcode or 0
        if not culprit or culprit in casualties:
            raise ChildProcessError(f"the row's process ended with status {status}")
        if status == -signal.SIGALRM:
            casualties[culprit] = "over the time limit"
        else:
            cause = signal.Signals(-status).name if status < 0 else f"status {status}"
            casualties[culprit] = f"crashed: {cause}"
