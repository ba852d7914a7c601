from pathlib import Path
from xml.etree import ElementTree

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


def test_a_wrong_number_fails_wherever_it_is_printed(shell):
    Path("test_it.py").write_text("""
import contextlib, subprocess, sys
import device

def test_subtest(subtests):
    with subtests.test():
        device.measure(False)

def test_disabled(capsys):
    with capsys.disabled():
        device.measure(False)

def test_child():
    subprocess.run([sys.executable, "device.py"], env={"PATH": "/usr/bin"}, check=True)

def test_file(tmp_path):
    with open(tmp_path / "result.txt", "w") as file, contextlib.redirect_stdout(file):
        device.measure(False)
""")
    for options in "", "-s":
        result = shell(f"pytest -q --gputrace --junitxml=junit.xml {options}")
        assert "4 tests used a GPU, 4 failed; printed numbers: 4 refuted" in result.stdout
        assert "iterate: " in result.stdout.partition("ERRORS")[0]
        errors = ElementTree.parse("junit.xml").findall(".//testcase/error")
        assert ["host-timer-no-sync" in error.text for error in errors] == [True] * 4


def test_a_child_that_outlives_its_test_is_still_heard(shell):
    Path("test_it.py").write_text("""
import subprocess

def test_starts():
    global server
    server = subprocess.Popen(["cat"], stdin=subprocess.PIPE)

def test_stops():
    server.communicate(b"last " b"words")
""")
    assert "last words" in shell("pytest -q -s --gputrace").stdout


def test_a_test_that_hides_its_work_in_another_gputrace_fails(shell):
    Path("test_it.py").write_text("""
import sys, gputrace

def test_nested():
    gputrace.run([sys.executable, "device.py"])
""")
    assert "nested-gputrace" in shell("pytest -q --gputrace").stdout


@pytest.mark.parametrize(
    "targets",
    [
        "subprocess.Popen subprocess.run os.posix_spawn os.waitpid",
        "builtins.open io.open os.open os.read os.write os.mkdir os.listdir os.getpid json.loads",
        "time.time time.sleep time.monotonic tempfile.mkdtemp shutil.rmtree shutil.which",
    ],
)
def test_mocks_neither_break_the_plug_in_nor_draw_a_signal(shell, targets):
    # Both guards matter: no signal can be sent, and the mock's id is above any real one.
    Path("test_it.py").write_text(f"""
import contextlib, os, posix, pytest
from unittest import mock
import device

def record(pid, number):
    posix.write(posix.open("signals", posix.O_WRONLY | posix.O_CREAT), b"sent")
os.kill = os.killpg = record

@pytest.fixture(scope="module", autouse=True)
def mocks():
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, clear=True))
        for target in {targets.split()}:
            stack.enter_context(mock.patch(target)).return_value.pid = 99_999_999
        yield

@pytest.fixture(autouse=True)
def what_pytest_itself_needs():
    yield
    os.environ["PYTEST_CURRENT_TEST"] = ""

def test_right():
    device.measure(True)

def test_wrong():
    device.measure(False)

def test_last():
    pass
""")
    result = shell("pytest -q --gputrace")
    assert not Path("signals").exists()
    assert "1 failed; printed numbers: 1 confirmed, 1 refuted" in result.stdout


@pytest.mark.parametrize("start", ["-m pytest", "-c 'import sys, pytest; sys.exit(pytest.main())'"])
def test_the_interpreter_keeps_its_flags(shell, start):
    Path("test_it.py").write_text("""
import os, sys

def test_flags():
    assert (sys.flags.dev_mode, sys.flags.bytes_warning, sys._xoptions["mine"]) == (True, 2, "1")
    assert "GPUTRACE_DIR" in os.environ
""")
    result = shell(f"python -X dev -X mine=1 -bb {start} -q --gputrace")
    assert "1 passed" in result.stdout


def test_coverage_sees_the_tests(run_tests, shell):
    result = shell("coverage run -m pytest -q --gputrace -k right && coverage report")
    assert "1 confirmed" in result.stdout
    assert "device.py" in result.stdout
