"""gputrace's accuracy on kernels of known length, and its cost on millions of launches.

It needs a GPU. The arguments are the numbers of launches.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(os.environ.get("BUILD", Path(__file__).parent.parent / "build")).resolve()
GPUTRACE = str(BUILD / "bin/gputrace")
WORK = str(BUILD / "benchmarks/cuda_work")


def results_of(*command: str, **variables: str) -> dict[str, float]:
    run = subprocess.run(command, env=os.environ | variables, capture_output=True, check=True)
    return {name: float(value) for name, value in map(str.split, run.stdout.decode().splitlines())}


def show_accuracy(report: Path) -> None:
    results_of(GPUTRACE, "--json", str(report), WORK, "known")
    for kernel in json.loads(report.read_text())["kernels"]:
        known_us = int(re.findall(r"<(\d+)", kernel["name"])[0]) / 1e3
        print(f"a kernel of {known_us:9.0f} us: {1e3 * kernel['median_ms'] - known_us:+.2f} us")


def show_cost(launches: str, report: Path) -> None:
    alone = results_of(WORK, launches)
    traced = results_of(GPUTRACE, "--json", str(report), WORK, launches)
    report_s = time.time() - traced["ended-at"]
    with tempfile.TemporaryDirectory() as raw:
        results_of(WORK, launches, GPUTRACE_DIR=raw, LD_PRELOAD=str(BUILD / "lib/libinterpose.so"))
        size = sum(file.stat().st_size for file in Path(raw).iterdir())
        reader = os.posix_spawn(GPUTRACE, [GPUTRACE, "report", "--log-file=/dev/null", raw], {})
        launcher_kb = os.wait4(reader, 0)[2].ru_maxrss
    found = json.loads(report.read_text())
    print(
        f"{launches} launches: {found['kernels'][0]['measured']} timed, {len(found['gaps'])} gaps,",
        f"report {report_s:.2f} s after main, {size / int(launches):.0f} bytes of trace each,",
        f"{(traced['memory-kb'] - alone['memory-kb']) / 1024:.0f} MB added to the program,",
        f"{launcher_kb / 1024:.0f} MB in the launcher",
    )


with tempfile.TemporaryDirectory() as scratch:
    show_accuracy(Path(scratch, "report.json"))
    for count in sys.argv[1:] or ["1000000", "10000000"]:
        show_cost(count, Path(scratch, "report.json"))
