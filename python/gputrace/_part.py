"""Records a part of this process, such as a test or a cell, and has the launcher judge it."""

import ctypes
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Optional

from gputrace import _api

#: What the process must have been started with.
LAUNCHER_OPTIONS = ["--capture-range", "on-request", "--no-capture", "--quiet"]


@cache
def _interposer() -> Optional[ctypes.CDLL]:
    process = ctypes.CDLL(None)
    if os.environ.get("GPUTRACE_CAPTURE_RANGE") != "on-request" or not hasattr(
        process, "gputrace_open_part"
    ):
        return None
    process.gputrace_open_part.restype = ctypes.c_int64
    process.gputrace_close_part.argtypes = [ctypes.c_int64]
    return process


def is_possible() -> bool:
    """Parts do not nest."""
    return _interposer() is not None and not Part.is_any_open


class Part:
    is_any_open = False

    def __init__(self) -> None:
        """Starts to record. It needs is_possible()."""
        interposer = _interposer()
        assert interposer is not None
        self._interposer = interposer
        self._whole = os.environ["GPUTRACE_DIR"]
        self._folder = Path(tempfile.mkdtemp(prefix="part-", dir=self._whole))
        # Children are recorded whole, as in a run of their own.
        os.environ.update(GPUTRACE_DIR=str(self._folder), GPUTRACE_CAPTURE_RANGE="")
        Part.is_any_open = True
        self._since = interposer.gputrace_open_part(os.fsencode(self._folder))

    def stop(self, patience_s: float) -> None:
        """Work that is still running gets that long to end."""
        self._has_calls = self._interposer.gputrace_close_part(int(1e9 * patience_s))
        Part.is_any_open = False
        os.environ.update(GPUTRACE_DIR=self._whole, GPUTRACE_CAPTURE_RANGE="on-request")

    def judge(
        self, output: str, options: Sequence[str], sources: Sequence[dict[str, str]] = ()
    ) -> Optional[_api.Run]:
        """None if there was no GPU call and no child. It can be called once, after stop()."""
        try:
            if not self._has_calls and not any(self._folder.glob("*.raw")):
                return None
            part = {"pid": os.getpid(), "since": self._since, "output": output, "sources": sources}
            text = json.dumps(part, ensure_ascii=False)
            Path(self._folder, "part.json").write_text(text, "utf-8", "replace")
            return _api.launch(["report", *options], [self._folder])
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)
