import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

import gputrace

PROGRAM = [sys.executable, "device.py"]


def test_run_and_load_give_the_report_as_data(shell):
    run = gputrace.run(PROGRAM, lines=True, options=["-o", "a trace"])
    assert run.returncode == 0
    (claim,) = run.claims
    assert claim.verdict == "refuted"
    assert claim.text in run.stdout
    assert claim.corrected > 2 * claim.value
    assert run.findings[0].rule == "host-timer-no-sync"
    assert run.findings[0].location == run.timers[claim.timer].location
    assert [line.launches for line in run.lines if line.source.strip().startswith("kernel(")] == [2]
    assert "the printed number is wrong" in str(run)

    loaded = gputrace.load(Path("a trace"))
    assert loaded.claims == run.claims
    assert loaded.lines == []


def test_verify_has_the_program_print_the_true_number(shell):
    (claim,) = gputrace.run(PROGRAM, verify=True).claims
    assert claim.rerun > 2 * claim.alone


def test_a_program_that_fails_still_has_a_report():
    run = gputrace.run(["sh", "-c", r"printf '\377' >&2; exit 2"])
    assert (run.returncode, run.stderr, run.used_gpu) == (2, "\ufffd", False)


def test_it_runs_as_one_rank_of_a_job(monkeypatch):
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert "no GPU use" in gputrace.run(["true"]).text


def test_errors_name_their_cause(shell):
    with pytest.raises(gputrace.Error, match="no-such-program"):
        gputrace.run(["no-such-program"])
    with pytest.raises(gputrace.Error, match="--bad"):
        gputrace.run(["true"], options=["--bad"])
    with pytest.raises(gputrace.Error, match="device.py"):
        gputrace.load("device.py")
    with pytest.raises(TypeError, match="lists of words"):
        gputrace.run("python device.py")


def test_a_timeout_ends_the_whole_job(shell):
    with pytest.raises(subprocess.TimeoutExpired):
        gputrace.run(["sh", "-c", "(sleep 1.5; touch late) & wait"], timeout=0.5)
    time.sleep(1.5)
    assert not Path("late").exists()
    assert not list(Path("tmp").iterdir())


def test_the_module_leaves_the_programs_signals_and_environment_alone(shell):
    show = "sh -c 'grep SigIgn /proc/self/status; echo $LC_CTYPE; exit 3' 2>/dev/null"
    direct = shell(f"unset LANG LC_ALL LC_CTYPE; gputrace {show}")
    through = shell(f"unset LANG LC_ALL LC_CTYPE; python -m gputrace {show}")
    assert (through.returncode, through.stdout) == (3, direct.stdout)


def test_a_mock_of_popen_draws_no_signal(monkeypatch):
    # Both guards matter: no signal can be sent, and the mock's id is above any real one.
    sent = []
    for name in "kill", "killpg":
        monkeypatch.setattr(os, name, lambda *signal: sent.append(signal))
    with mock.patch("subprocess.Popen") as popen:
        popen.return_value.pid = 99_999_999
        with pytest.raises(ValueError, match="unpack"):
            gputrace.run(["true"])
    assert not sent
