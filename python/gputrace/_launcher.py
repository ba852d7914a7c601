"""Finds the gputrace command, gives the process over to it, and signals it."""

import os
import shutil
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NoReturn, Optional

from gputrace import _system


@cache
def _installed() -> Optional[str]:
    for package in metadata.distributions(name="gputrace"):
        for file in package.files or []:
            if file.parts[-2:] == ("bin", "gputrace") and Path(file.locate()).exists():
                return os.path.realpath(file.locate())
    # `pip install --target` puts it here, and records another path.
    beside = Path(__file__).resolve().parents[1] / "bin" / "gputrace"
    return str(beside) if beside.exists() else None


def path() -> str:
    """The command that was installed with this package, or else the one on PATH."""
    if found := _installed() or shutil.which("gputrace"):
        return found
    raise FileNotFoundError("the gputrace command is missing: run `pip install gputrace`")


def _first_environment() -> dict[str, str]:
    """The environment as it was before Python, which may set LC_CTYPE, started."""
    entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    return dict(entry.split("=", 1) for entry in entries if "=" in entry)


def become(arguments: Sequence[str], added: Optional[Mapping[str, str]] = None) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for ignored in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(path(), ["gputrace", *arguments], {**_first_environment(), **(added or {})})


def signal_child(pid: int, number: int, *, whole_group: bool = False) -> None:
    """The package's only way to send a signal. It sends none to anything but a child."""
    if _system.is_unreaped_child(pid):
        with suppress(ProcessLookupError):
            (os.killpg if whole_group else os.kill)(pid, number)
