"""The hooks that see Python's floats, and the ties that rest on them."""

import json
import sys
from pathlib import Path

import pytest

START = """
import logging, sys, time
from device import launch, queue
def seconds():
    start = time.perf_counter()
    launch()
    queue.finish()
    return time.perf_counter() - start
logging.basicConfig(stream=sys.stdout, format="%(message)s")
"""

ODDITIES = """
seconds()
class Own(float):
    def __rtruediv__(self, other): return "reflected"
    def __format__(self, spec): return "own"
class Text(str): pass
method = "{:.1f}".format
cache = {method: 1}
for source in [
    "1 / Own(2), Own(3) / 2, f'{Own(1):.2f}'", "10**400 / 2.0", "1.0 / 0", "1.0 / 'a'",
    "True / 2.0, 2.0 / 1j", "round(2.5), round(1234.5, -2), round(0.5, None)",
    "round(1.5, 10**30)", "round(1.5, 'a')", "round(float('inf'))", "'%f %f' % (1.0,)",
    "'%(a' % {}", "'%*.*f|%%|%(k)s' % (8, 2, 1.5)", "'%(k).1f' % {1: 2, 'k': 0.25}",
    "Text('%.1f') % 0.25", "5 % 'a'", "'{0} {9:.2f}'.format(1.5)", "'{'.format(1.5)",
    "'{{}} {a.real:.1f} {b[0]:{w}}'.format(a=1.5, b=[2.5], w=5)", "(1.5).__format__(3)",
    "format(1.5, '\\u00e9>9,.2f')", "cache[method]", "('{:.1f}' * 300).format(*[0.25] * 300)[-9:]",
]:
    try:
        print(eval(source))
    except Exception as error:
        print(repr(error))
"""


def claims_of(shell, body):
    Path("program.py").write_text(START + body)
    run = shell(f"gputrace --json report.json {sys.executable} program.py")
    assert run.returncode == 0, run.stdout
    return json.loads(Path("report.json").read_text())["claims"]


def test_each_way_to_format_a_float_shows_its_value(shell):
    claims = claims_of(
        shell,
        """
print(f"f-string {seconds():.1f} s")
print("percent %s %.1g s" % ("a", seconds()))
print("braces {1:>6.1} s {0}".format("a", seconds()))
print("keyword {time:.0f} ms".format(time=seconds() * 1e3))
logging.warning("dictionary %(time).0e us", {"time": seconds() * 1e6})
print("round", round(seconds() * 1e3, -1), "ms")
""",
    )
    assert [(claim["basis"], claim["verdict"]) for claim in claims] == [("value", "confirmed")] * 6


def test_a_division_is_seen_after_a_million_others(shell):
    [claim] = claims_of(
        shell,
        """
seconds()
noise = sum(i / 3.0 for i in range(1_000_000))
print(int(1234567 / seconds()), "pixels/s")
""",
    )
    assert claim["basis"] == "value"
    assert claim["formula"].startswith("1.23457e+06 / program.py:")


def test_formatting_and_division_give_what_they_give_alone(shell):
    Path("program.py").write_text(START + ODDITIES)
    alone = shell(f"{sys.executable} program.py").stdout
    assert "reflected" in alone
    assert shell(f"gputrace --log-file log {sys.executable} program.py").stdout == alone


@pytest.mark.parametrize("seed", [0, 20])
def test_generated_programs_get_no_wrong_verdict(shell, seed):
    script = Path(__file__).parents[2] / "benchmarks/generated/run.py"
    build = Path(shell("command -v gputrace").stdout.strip()).parents[1]
    run = shell(f"{sys.executable} {script} --count 20 --seed {seed} --build {build}")
    assert "20 programs, 0 faults" in run.stdout
    counts = {tuple(line.split()[:2]): line.split()[-1] for line in run.stdout.splitlines()}
    assert int(counts["right", "confirmed"]) > 30
    assert int(counts["wrong", "refuted"]) > 20


def test_the_difference_of_two_dates_is_tied_by_its_few_digits(shell):
    [claim] = claims_of(
        shell,
        """
from datetime import datetime
start = datetime.now()
launch()
print("Inference:", datetime.now() - start)
queue.finish()
""",
    )
    assert (claim["basis"], claim["rule"]) == ("digits", "host-timer-no-sync")
