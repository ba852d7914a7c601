"""`pytest --gputrace`: records each test as a part, and has it judged."""

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, Optional

import pytest

from gputrace import _api, _part, _pytest_restart, _tee

#: A test that only looks for a GPU, and finds none, has hidden nothing.
_PROBES = ("no-driver", "no-opencl")


def start(config: pytest.Config) -> Optional[int]:
    """Returns the second pytest's status, or None in the second itself."""
    if not _part.is_possible():
        return _pytest_restart.restart(config)
    os.environ.pop(_pytest_restart.RESTARTED, None)
    config.pluginmanager.register(Session(config))
    return None


def _benchmark_summary(item: pytest.Item) -> str:
    """pytest-benchmark prints its table only after the last test."""
    measured = getattr(getattr(item, "funcargs", {}).get("benchmark"), "stats", None)
    stats = getattr(measured, "stats", None)
    return f"mean: {1e6 * stats.mean:.4f} us\n" if stats else ""


class Session:
    def __init__(self, config: pytest.Config) -> None:
        self._part: Optional[_part.Part] = None
        #: What the current test has printed that its last report will not hold.
        self._output: list[str] = []
        self._capture = config.getoption("capture", "no")
        self._results: dict[str, dict[str, Any]] = {}
        level = config.option.gputrace_fail_on
        self._options = ["--quiet", *(["--fail-on", level] if level != "never" else [])]
        if given := config.option.gputrace_suppressions:
            path = config.invocation_params.dir / given
            if not path.is_file():
                raise pytest.UsageError(f"--gputrace-suppressions: {given} is not a file")
            self._options += ["--suppressions", str(path)]
        if self._capture == "fd":
            self._follow_disabled_capture(config)

    def _copied_output(self, is_needed: bool = True) -> Any:
        if self._part is None or not is_needed:
            return nullcontext()
        return _tee.copied_output(self._part.folder, self._output)

    def _follow_disabled_capture(self, config: pytest.Config) -> None:
        """pytest has no hook for `with capsys.disabled():`, so the method is wrapped."""
        disabled = pytest.CaptureFixture.disabled

        @contextmanager
        def copying(fixture: Any) -> Iterator[None]:
            with disabled(fixture), self._copied_output():
                yield

        patch = pytest.MonkeyPatch()
        patch.setattr(pytest.CaptureFixture, "disabled", copying)
        config.add_cleanup(patch.undo)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        if _part.is_possible():
            self._part, self._output = _part.Part(), []
        with self._copied_output(self._capture != "fd"):
            yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, None]:
        with self._copied_output(self._capture != "fd"):
            yield
        self._output.append(_benchmark_summary(item))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self) -> Generator[None, Any, None]:
        with self._copied_output(self._capture != "fd"):
            yield

    def _captured(self, report: pytest.TestReport) -> list[str]:
        """With `--capture=tee-sys`, all but the logs has been copied already."""
        kinds = ("Captured log",) if self._capture == "tee-sys" else ("Captured",)
        return [text for title, text in report.sections if title.startswith(kinds)]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        """A part lasts until the teardown, since a fixture may be the timer."""
        report = (yield).get_result()
        if report.when != "teardown" or self._part is None:
            return
        part, self._part = self._part, None
        part.stop(patience_s=2)
        result = self._judge(part, "\n".join([*self._captured(report), *self._output]))
        # pytest-xdist carries a report's attributes to the controller.
        report.gputrace = result
        if result and result["fails"] and not report.failed:
            report.outcome, report.longrepr = "failed", result["text"]
            result["text"] = ""

    def _judge(self, part: _part.Part, output: str) -> Optional[dict[str, Any]]:
        try:
            found = part.judge(output, self._options)
        except (_api.Error, OSError) as error:
            return {"text": f"gputrace: {error}", "fails": True, "claims": {}}
        if found is None or not (found.used_gpu or any(g.kind not in _PROBES for g in found.gaps)):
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
        # A subtest captures its own output. Its logs reach the test's report too.
        if self._part is not None and hasattr(report, "context"):
            own = ("Captured stdout call", "Captured stderr call")
            self._output += [text for title, text in report.sections if title in own]

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("gputrace")
        for test, result in self._results.items():
            if result["text"]:
                terminalreporter.section(test, "_", red=result["fails"], bold=True)
                terminalreporter.line(result["text"])
        failures = [test for test, result in self._results.items() if result["fails"]]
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
