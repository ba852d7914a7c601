"""Finds the gputrace command, and gives the process over to it."""

import os
import shutil
import signal
from collections.abc import Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NoReturn, Optional


@cache
def _installed() -> Optional[str]:
    for package in metadata.distributions(name="gputrace"):
        for file in package.files or []:
            if file.parts[-2:] == ("bin", "gputrace") and Path(file.locate()).exists():
                return os.path.realpath(file.locate())
    return None


def path() -> str:
    """The command that was installed with this package, or else the one on PATH."""
    if found := _installed() or shutil.which("gputrace"):
        return found
    raise FileNotFoundError("the gputrace command is missing: run `pip install gputrace`")


def _first_environment() -> dict[str, str]:
    """The environment as it was before Python, which may set LC_CTYPE, started."""
    entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    return dict(entry.split("=", 1) for entry in entries if "=" in entry)


def become(arguments: Sequence[str]) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for ignored in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(path(), ["gputrace", *arguments], _first_environment())
