"""How close `untraced` comes to what programs print alone. It needs a GPU.

The arguments are the command of a program that prints lines such as "name: 3.5 us".
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

BUILD = Path(os.environ.get("BUILD", Path(__file__).parent.parent / "build")).resolve()
alone: dict[str, list[float]] = defaultdict(list)
traced: dict[str, list[float]] = defaultdict(list)
estimated: dict[str, list[float]] = defaultdict(list)

for _ in range(int(os.environ.get("ROUNDS", "5"))):
    for line in subprocess.check_output(sys.argv[1:], text=True).splitlines():
        name, number, _unit = line.split()
        alone[name].append(float(number))
    with tempfile.NamedTemporaryFile("r") as report:
        # Each loop is as short as one that is not sampled, though together they are longer.
        launcher = [str(BUILD / "bin/gputrace"), "--every-kernel", "--json", report.name]
        subprocess.run(launcher + sys.argv[1:], capture_output=True, check=True)
        for claim in json.loads(Path(report.name).read_text())["claims"]:
            name = claim["line"].split()[0]
            traced[name].append(claim["value"])
            if claim["untraced"] is not None:
                estimated[name].append(claim["untraced"])

for name, values in alone.items():
    true, printed = map(statistics.median, (values, traced[name]))
    line = f"{name:18} alone {true:8.2f}  traced {printed:8.2f} ({printed / true - 1:+4.0%})"
    if estimated[name]:
        guess = statistics.median(estimated[name])
        line += f"  untraced {guess:8.2f} ({guess / true - 1:+4.0%})"
    print(line)
