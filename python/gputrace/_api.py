"""Runs the launcher, and gives its JSON report as data. docs/json.md says what each field means."""

import os
import posix
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass
from json import loads
from typing import Any, Literal, Optional, Union, get_args

from gputrace import _launcher, _system

StrPath = Union[str, "os.PathLike[str]"]


class Error(Exception):
    """gputrace could make no report. The message says why."""


@dataclass(frozen=True)
class Location:
    file: Optional[str]
    line: Optional[int]
    function: Optional[str]
    label: str


@dataclass(frozen=True)
class Claim:
    """A printed number that depends on a timer."""

    text: str
    value: Optional[float]
    unit: str
    kind: Literal["duration", "rate", "ratio", "other"]
    label: str
    line: str
    source: str
    timer: Optional[int]
    verdict: Literal["confirmed", "refuted", "doubtful", "unchecked"]
    rule: Optional[str]
    reason: Optional[str]
    corrected: Optional[float]
    untraced: Optional[float]
    alone: Optional[float]
    rerun: Optional[float]
    basis: Optional[Literal["value", "digits", "harness", "failed-read", "replay"]] = None
    formula: Optional[str] = None
    timers: list[int] = field(default_factory=list, hash=False)
    count: Optional[dict[str, Any]] = field(default=None, hash=False)
    share_of_peak: Optional[float] = None
    differences: list[str] = field(default_factory=list, hash=False)
    gpu_ratio: Optional[float] = None


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Literal["error", "warning", "note"]
    count: int
    title: str
    message: str
    fix: str
    location: Location
    printed: Optional[str]
    reported_ms: Optional[float]
    gpu_busy_ms: Optional[float]


@dataclass(frozen=True)
class Timer:
    kind: str
    count: int
    verdict: str
    start: Location
    location: Location
    reported_ms: Optional[float]
    gpu_busy_ms: Optional[float]
    gpu_span_ms: Optional[float]
    gpu_estimated: bool


@dataclass(frozen=True)
class Work:
    """A kernel, or a kind of copy."""

    name: str
    count: int
    total_ms: float
    median_ms: float
    gpu_estimated: bool


@dataclass(frozen=True)
class HiddenWait:
    cause: str
    within: Optional[str]
    count: int
    blocked_ms: float


@dataclass(frozen=True)
class Line:
    location: Location
    source: Optional[str]
    gpu_ms: Optional[float]
    gpu_estimated: bool
    launches: int
    bytes_copied: int
    blocked_ms: float
    hidden_waits: list[HiddenWait]


@dataclass(frozen=True)
class Gap:
    """Something that gputrace could not see."""

    kind: str
    message: str
    remedy: str


@dataclass(frozen=True)
class Report:
    complete: bool
    used_gpu: bool
    claim_counts: dict[str, int]
    claims: list[Claim]
    findings: list[Finding]
    timers: list[Timer]
    kernels: list[Work]
    copies: list[Work]
    gaps: list[Gap]
    #: Empty unless it was asked for.
    lines: list[Line]
    #: As the terminal shows it.
    text: str = field(repr=False)
    #: The whole JSON report.
    json: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Run(Report):
    #: The program's, or the gate's if the options set one. It is negative for a signal.
    returncode: int
    stdout: str = field(repr=False)
    stderr: str = field(repr=False)


def _convert(kind: Any, value: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{one.name: _convert(one.type, value[one.name]) for one in fields(kind)})
    if getattr(kind, "__origin__", None) is list:
        return [_convert(get_args(kind)[0], item) for item in value or []]
    return value


def report_options(folder: str) -> list[str]:
    """They have the launcher write what read_report() needs."""
    return ["--json", f"{folder}/report.json", "--log-file", f"{folder}/report.txt"]


def read_report(folder: str, returncode: int, stdout: str, stderr: str) -> Run:
    # In a job of several ranks, the launcher puts the rank into each file's name.
    found = {
        name.rpartition(".")[2]: _system.read_text(f"{folder}/{name}")
        for name in posix.listdir(folder)
        if name.startswith("report.")
    }
    if "json" not in found or "txt" not in found:
        raise Error(stderr.strip() or f"gputrace ended with status {returncode}")
    report = loads(found["json"])
    rest = {"returncode": returncode, "stdout": stdout, "stderr": stderr}
    result: Run = _convert(Run, report | rest | {"json": report, "text": found["txt"]})
    return result


def _end(process: "subprocess.Popen[str]") -> None:
    """Ends the launcher's whole job, and gives it a moment to remove its trace."""
    for ending in signal.SIGTERM, signal.SIGKILL:
        _launcher.signal_child(process.pid, ending, whole_group=True)
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=3)


def _launch(
    command: Sequence[str],
    operands: Sequence[StrPath],
    timeout: Optional[float] = None,
    **settings: Any,
) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            [_launcher.path(), *command, *report_options(folder), "--", *operands],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
            **settings,
        )
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except BaseException:
            _end(process)
            raise
        return read_report(folder, process.returncode, stdout, stderr)


def run(
    command: Sequence[StrPath],
    *,
    verify: bool = False,
    lines: bool = False,
    options: Sequence[str] = (),
    cwd: Optional[StrPath] = None,
    env: Optional[Mapping[str, str]] = None,
    timeout: Optional[float] = None,
) -> Run:
    """Runs a program under gputrace, or under `gputrace verify`, with no input.

    `options` are further ones of the command line. Raises Error if the program cannot be started,
    and subprocess.TimeoutExpired after ending it.
    """
    if isinstance(command, (str, bytes)) or isinstance(options, (str, bytes)):
        raise TypeError("the command and the options are lists of words, not strings")
    flags = ["verify"] * verify + ["--lines"] * lines + list(options)
    return _launch(flags, command, timeout, cwd=cwd, env=env)


def load(path: StrPath, *, lines: bool = False, options: Sequence[str] = ()) -> Report:
    """Reports on a saved trace, or a folder of them. Raises Error if it cannot be read."""
    found = _launch(["report", *["--lines"] * lines, *options], [path])
    return Report(**{one.name: getattr(found, one.name) for one in fields(Report)})
