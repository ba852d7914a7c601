"""Records a part of this process, such as a test or a cell, and has the launcher judge it.

It runs while the user's mocks are active, so it reaches the system only through `_system`.
"""

import ctypes
import os
import posix
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from json import dumps
from typing import NamedTuple, Optional

from gputrace import _api, _launcher, _system

#: What the process must have been started with.
LAUNCHER_OPTIONS = ["--capture-range", "on-request", "--no-capture", "--quiet"]


class _Recording(NamedTuple):
    interposer: ctypes.CDLL
    folder: str
    launcher: str
    environment: dict[str, str]


@cache
def _recording() -> Optional[_Recording]:
    """It is looked up once, before any test or cell has changed the environment."""
    process = ctypes.CDLL(None)
    if os.environ.get("GPUTRACE_CAPTURE_RANGE") != "on-request" or not hasattr(
        process, "gputrace_open_part"
    ):
        return None
    process.gputrace_open_part.restype = ctypes.c_int64
    process.gputrace_close_part.argtypes = [ctypes.c_int64]
    return _Recording(process, os.environ["GPUTRACE_DIR"], _launcher.path(), dict(os.environ))


def is_possible() -> bool:
    """Parts do not nest."""
    return _recording() is not None and not Part.is_any_open


class Part:
    is_any_open = False

    def __init__(self) -> None:
        """Starts to record, children included. It needs is_possible()."""
        recording = _recording()
        assert recording is not None
        self._recording = recording
        #: It is removed by judge().
        self.folder = f"{recording.folder}/part-{posix.urandom(8).hex()}"
        posix.mkdir(self.folder, 0o700)
        Part.is_any_open = True
        path = self.folder.encode("utf-8", "surrogateescape")
        self._since = recording.interposer.gputrace_open_part(path)

    def stop(self, patience_s: float) -> None:
        """Work that is still running gets that long to end."""
        self._has_calls = self._recording.interposer.gputrace_close_part(int(1e9 * patience_s))
        Part.is_any_open = False

    def judge(
        self, output: str, options: Sequence[str], sources: Sequence[dict[str, str]] = ()
    ) -> Optional[_api.Run]:
        """None if there was no GPU call and no child. It can be called once, after stop()."""
        try:
            has_children = "loaded" in (names := posix.listdir(self.folder)) or "lost" in names
            if not (self._has_calls or has_children or any(n.endswith(".raw") for n in names)):
                return None
            part = {
                "pid": posix.getpid(),
                "since": self._since,
                "output": output,
                "sources": sources,
            }
            _system.write_text(f"{self.folder}/part.json", dumps(part, ensure_ascii=False))
            log = f"{self.folder}/log"
            command = [self._recording.launcher, "report", *options]
            command += [*_api.report_options(self.folder), "--", self.folder]
            status = _system.run(command, self._recording.environment, log)
            return _api.read_report(self.folder, status, "", _system.read_text(log))
        finally:
            # A child that outlives the part may still be writing there.
            with suppress(OSError):
                _system.remove_folder(self.folder)
