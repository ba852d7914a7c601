"""Starts pytest again, under the launcher."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gputrace import _launcher, _part

#: Is set for the second pytest, so that it never starts a third.
RESTARTED = "GPUTRACE_PYTEST"
_MAIN = """import json, sys
sys.path[:] = json.loads(sys.argv.pop(1))
import pytest
sys.exit(pytest.main())"""


def restart(config: pytest.Config) -> int:
    """Returns the second pytest's status, unless that takes this process over."""
    if RESTARTED in os.environ:
        raise pytest.UsageError("gputrace cannot observe this Python; try `gputrace doctor`")
    if capture := config.pluginmanager.getplugin("capturemanager"):
        capture.stop_global_capturing()
    if _is_the_program(config):
        # The same command line keeps the interpreter's flags, and a wrapper such as `coverage run`.
        command = os.fsdecode(Path("/proc/self/cmdline").read_bytes()).split("\0")[1:-1]
        sys.stdout.flush()
        os.chdir(config.invocation_params.dir)
        _launcher.become(
            [*_part.LAUNCHER_OPTIONS, "--", sys.executable, *command], {RESTARTED: "1"}
        )
    if "coverage" in sys.modules and sys.modules["coverage"].Coverage.current():
        raise pytest.UsageError(
            "--gputrace would take the tests out of coverage's sight: use `coverage run -m pytest`,"
            f" or put `gputrace {' '.join(_part.LAUNCHER_OPTIONS)}` in front of the command"
        )
    return _run_as_child(config)


def _is_the_program(config: pytest.Config) -> bool:
    """False if a script has called pytest.main(), and is to go on afterwards."""
    program = Path(sys.argv[0])
    is_pytest = program.name in ("pytest", "py.test") or program.match("pytest/__main__.py")
    return is_pytest and list(config.invocation_params.args) == sys.argv[1:]


def _run_as_child(config: pytest.Config) -> int:
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    flags += [f"-X{key}" if on is True else f"-X{key}={on}" for key, on in sys._xoptions.items()]
    arguments = map(str, config.invocation_params.args)
    python = [sys.executable, *flags, "-c", _MAIN, json.dumps(sys.path), *arguments]
    with subprocess.Popen(
        [_launcher.path(), *_part.LAUNCHER_OPTIONS, "--", *python],
        cwd=config.invocation_params.dir,
        env=os.environ | {RESTARTED: "1"},
    ) as second:
        # The terminal sends Ctrl-C to the restarted pytest directly.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        on_terminate = signal.signal(
            signal.SIGTERM, lambda number, _: _launcher.signal_child(second.pid, number)
        )
        status = second.wait()
    signal.signal(signal.SIGINT, on_interrupt)
    signal.signal(signal.SIGTERM, on_terminate)
    return status if status >= 0 else 128 - status
