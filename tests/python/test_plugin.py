from pathlib import Path

import pytest

TESTS = """
import subprocess, sys
import device

def test_right():
    device.measure(True)

def test_wrong():
    device.measure(False)

def test_child():
    subprocess.run([sys.executable, "device.py"], check=True)

def test_benchmark(benchmark):
    benchmark.pedantic(device.launch, rounds=5)

def test_no_gpu():
    print("took 3.5 ms")
"""


@pytest.fixture
def run_tests(shell):
    Path("test_it.py").write_text(TESTS)
    return lambda options: shell(f"pytest -q {options}")


def failures_in(output):
    lines = [line for line in output.splitlines() if line.endswith(" - gputrace")]
    return {line.split()[1].removeprefix("test_it.py::") for line in lines}


@pytest.mark.parametrize("options", ["", "-s", "--capture=sys"])
def test_findings_are_listed_by_test(run_tests, options):
    result = run_tests(f"--gputrace {options} -k 'not child'")
    assert result.returncode == 1, result.stdout
    assert failures_in(result.stdout) == {"test_wrong", "test_benchmark"}
    assert "3 tests used a GPU, 2 failed; printed numbers: 1 confirmed, 2 refuted" in result.stdout
    assert "[host-timer-no-sync]" in result.stdout
    assert not list(Path("tmp").glob("gputrace*"))


def test_workers_and_children_are_followed(run_tests):
    result = run_tests("--gputrace -n 2 -k 'not benchmark'")
    assert result.returncode == 1, result.stdout
    assert failures_in(result.stdout) == {"test_wrong", "test_child"}


def test_right_suppressed_and_tolerated_timers_pass(run_tests):
    Path("accepted").write_text("host-timer-no-sync:device.py\n")
    for options in "-k right", "-k wrong --gputrace-suppressions=accepted":
        assert run_tests(f"--gputrace {options}").returncode == 0
    tolerated = run_tests("--gputrace -k wrong --gputrace-fail-on never")
    assert tolerated.returncode == 0
    assert "[host-timer-no-sync]" in tolerated.stdout


def test_without_the_flag_nothing_is_loaded(shell):
    Path("test_it.py").write_text("""
import os, sys

def test_alone():
    assert "GPUTRACE_DIR" not in os.environ
    assert {name for name in sys.modules if "gputrace" in name} == {"gputrace", "gputrace.pytest_plugin"}
""")  # noqa: E501
    result = shell("pytest -q")
    assert result.returncode == 0, result.stdout
    assert "gputrace" not in result.stdout
