"""Copies what a test prints while pytest is not capturing it."""

import atexit
import posix
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fcntl import LOCK_EX, LOCK_NB, LOCK_SH, flock
from threading import Event, Lock, Thread

from gputrace import _system

_PERIOD_S = 0.05


@contextmanager
def _copied(descriptor: int, path: str, pieces: list[str]) -> Iterator[None]:
    """The output goes to a file, from which a thread passes it on.

    A pipe would fill up and block C code that prints while it holds the GIL.
    """
    copy = posix.open(path, posix.O_WRONLY | posix.O_CREAT | posix.O_APPEND | posix.O_EXCL, 0o600)
    reader = posix.open(path, posix.O_RDONLY)
    posix.unlink(path)
    # A child that starts meanwhile goes on writing to the copy, and holds this lock until it ends.
    flock(copy, LOCK_EX)
    original = posix.dup(descriptor)
    seen = bytearray()
    turn = Lock()
    ended = Event()

    def pass_on() -> None:
        with turn:
            seen.extend(news := _system.read_from(reader, len(seen)))
            with suppress(OSError):
                _system.write_to(original, news)

    def has_writers() -> bool:
        with suppress(BlockingIOError):
            flock(reader, LOCK_SH | LOCK_NB)
            return False
        return True

    def follow() -> None:
        while not ended.wait(_PERIOD_S):
            pass_on()
        while has_writers():
            pass_on()
            Event().wait(_PERIOD_S)
        atexit.unregister(pass_on)
        pass_on()
        posix.close(original)
        posix.close(reader)

    atexit.register(pass_on)
    Thread(target=follow, daemon=True).start()
    posix.dup2(copy, descriptor)
    posix.close(copy)
    try:
        yield
    finally:
        pass_on()
        posix.dup2(original, descriptor)
        pieces.append(seen.decode("utf-8", "replace"))
        ended.set()


def _flush() -> None:
    for stream in sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__:
        with suppress(OSError, ValueError):
            if stream is not None:
                stream.flush()


@contextmanager
def copied_output(folder: str, pieces: list[str]) -> Iterator[None]:
    """Adds to `pieces` what Python, C code and children write to stdout and stderr meanwhile."""
    _flush()
    with ExitStack() as stack:
        for descriptor in 1, 2:
            stack.enter_context(_copied(descriptor, f"{folder}/tee", pieces))
        stack.callback(_flush)
        yield
