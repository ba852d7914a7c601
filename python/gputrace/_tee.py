"""Copies what a test prints while pytest is not capturing it."""

import posix
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Event, Thread

from gputrace import _system

_PERIOD_S = 0.05


@contextmanager
def _copied(descriptor: int, path: str, pieces: list[str]) -> Iterator[None]:
    """The output goes to a file, from which a thread passes it on.

    A pipe would fill up and block C code that prints while it holds the GIL.
    """
    copy = posix.open(path, posix.O_RDWR | posix.O_CREAT | posix.O_APPEND | posix.O_EXCL, 0o600)
    posix.unlink(path)
    original = posix.dup(descriptor)
    seen = bytearray()
    ended = Event()

    def pass_on() -> None:
        while True:
            is_last = ended.wait(_PERIOD_S)
            seen.extend(news := _system.read_from(copy, len(seen)))
            with suppress(OSError):
                _system.write_to(original, news)
            if is_last:
                return

    thread = Thread(target=pass_on, daemon=True)
    thread.start()
    posix.dup2(copy, descriptor)
    try:
        yield
    finally:
        ended.set()
        thread.join()
        posix.dup2(original, descriptor)
        posix.close(original)
        posix.close(copy)
        pieces.append(seen.decode("utf-8", "replace"))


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
