"""`pytest --gputrace`: starts pytest again under the launcher, and has each test judged there."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Generator
from typing import Any, Optional

import pytest

from gputrace import _api, _launcher, _part

#: Is set for the second pytest, so that it never starts a third.
_RESTARTED = "GPUTRACE_PYTEST"
_MAIN = """import json, sys
sys.path[:] = json.loads(sys.argv.pop(1))
import pytest
sys.exit(pytest.main())"""


def start(config: pytest.Config) -> Optional[int]:
    """Returns the second pytest's status, or None in the second itself."""
    if _part.is_possible():
        os.environ.pop(_RESTARTED, None)
        config.pluginmanager.register(Session(config))
        return None
    if _RESTARTED in os.environ:
        raise pytest.UsageError("gputrace cannot observe this Python; try `gputrace doctor`")
    arguments = list(config.invocation_params.args)
    if config.getoption("capture", None) == "no":
        # The output shows at once, and gputrace can still read it.
        end = arguments.index("--") if "--" in arguments else len(arguments)
        arguments.insert(end, "--capture=tee-sys")
    if capture := config.pluginmanager.getplugin("capturemanager"):
        capture.stop_global_capturing()
    python = [sys.executable, "-c", _MAIN, json.dumps(sys.path), *map(str, arguments)]
    with subprocess.Popen(
        [_launcher.path(), *_part.LAUNCHER_OPTIONS, "--", *python],
        cwd=config.invocation_params.dir,
        env=os.environ | {_RESTARTED: "1"},
    ) as second:
        # The terminal's Ctrl-C reaches the second by itself.
        interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        terminate = signal.signal(signal.SIGTERM, lambda number, _: second.send_signal(number))
        status = second.wait()
    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, terminate)
    return status if status >= 0 else 128 - status


def _benchmark_summary(item: pytest.Item) -> str:
    """pytest-benchmark prints its table only after the last test."""
    measured = getattr(getattr(item, "funcargs", {}).get("benchmark"), "stats", None)
    stats = getattr(measured, "stats", None)
    return f"mean: {1e6 * stats.mean:.4f} us\n" if stats else ""


class Session:
    def __init__(self, config: pytest.Config) -> None:
        self._part: Optional[_part.Part] = None
        self._summary = ""
        self._results: dict[str, dict[str, Any]] = {}
        level = config.option.gputrace_fail_on
        self._options = ["--quiet", *(["--fail-on", level] if level != "never" else [])]
        if given := config.option.gputrace_suppressions:
            path = config.invocation_params.dir / given
            if not path.is_file():
                raise pytest.UsageError(f"--gputrace-suppressions: {given} is not a file")
            self._options += ["--suppressions", str(path)]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        if _part.is_possible():
            self._part, self._summary = _part.Part(), ""
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        """A part lasts until the teardown, since a fixture may be the timer."""
        report = (yield).get_result()
        if report.when == "call":
            self._summary = _benchmark_summary(item)
        if report.when != "teardown" or self._part is None:
            return
        part, self._part = self._part, None
        part.stop(patience_s=2)
        output = "\n".join([report.capstdout, report.capstderr, report.caplog, self._summary])
        # pytest-xdist carries a report's attributes to the controller.
        report.gputrace = self._judge(part, output)

    def _judge(self, part: _part.Part, output: str) -> Optional[dict[str, Any]]:
        try:
            found = part.judge(output, self._options)
        except (_api.Error, OSError) as error:
            return {"text": str(error), "fails": True, "claims": {}}
        if found is None or not found.used_gpu:
            return None
        objects = found.gaps or any(finding.severity != "note" for finding in found.findings)
        # The launcher's last lines matter only if they alone say why the test fails.
        text = found.text.rpartition("\ngputrace: ")[0] if objects else ""
        return {
            "text": (text or found.stderr * bool(found.returncode)).strip(),
            "fails": found.returncode != 0,
            "claims": found.claim_counts,
        }

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if result := getattr(report, "gputrace", None):
            self._results[report.nodeid] = result

    def _failures(self) -> list[str]:
        return [test for test, result in self._results.items() if result["fails"]]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus == pytest.ExitCode.OK and self._failures():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("gputrace")
        for test, result in self._results.items():
            if result["text"]:
                terminalreporter.section(test, "_", red=result["fails"], bold=True)
                terminalreporter.line(result["text"])
        failures = self._failures()
        for test in failures:
            terminalreporter.line(f"FAILED {test} - gputrace", red=True)
        counts = [
            f"{count} {verdict}"
            for verdict in ("confirmed", "unchecked", "doubtful", "refuted")
            if (count := sum(one["claims"].get(verdict, 0) for one in self._results.values()))
        ]
        tests = f"{len(self._results)} test{'s' * (len(self._results) != 1)}"
        terminalreporter.line(
            f"gputrace: {tests} used a GPU, {len(failures)} failed; "
            f"printed numbers: {', '.join(counts) or 'none'}",
            red=bool(failures),
        )
