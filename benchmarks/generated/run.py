"""Runs generated programs under gputrace, and sets each verdict beside the truth.

It needs an OpenCL device, and the programs that scripts/test has built. The exit status is 1 if a
wrong number is confirmed, a right one refuted, or a decoy judged.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from design import Design, Number, draw
from source import in_c, in_python, templates_of

HERE = Path(__file__).resolve().parent
STYLES = ["printf", "percent", "printf", "f-string", "iostream", "braces", "printf"]
FAULTS = {
    "wrong": {"confirmed"},
    "right": {"refuted"},
    "decoy": {"confirmed", "doubtful", "refuted"},
}


def build_program(design: Design, seed: int, folder: Path, libraries: Path) -> list[str]:
    style = STYLES[seed % len(STYLES)]
    if style not in ("printf", "iostream"):
        (folder / "program.py").write_text(in_python(design, style))
        return [sys.executable, "program.py"]
    compiler, source = ("c++", "program.cpp") if style == "iostream" else ("cc", "program.c")
    (folder / source).write_text(in_c(design, style, "float" if seed % 3 == 0 else "double"))
    flags = ["-g", "-o", "program", f"-L{libraries}", "-lgenerated_work", "-lm"]
    subprocess.run([compiler, source, *flags], cwd=folder, check=True)
    return ["./program"]


def verdicts_on(
    design: Design, output: str, claims: list[dict[str, Any]]
) -> Iterator[tuple[Number, str, dict[str, Any]]]:
    """Each number with its line and its claim, which is empty if it has none."""
    printed = iter(output.splitlines())
    found = []
    for line in design.lines:
        pattern = "([-+.\\de]+|inf)".join(map(re.escape, templates_of(line)[1].split("\0")))
        match = next(filter(None, (re.fullmatch(pattern, text) for text in printed)))
        found += [(n, match[0].strip(), text) for n, text in zip(line.numbers, match.groups())]
    for number, text_of_line, text in found:
        own = [c for c in claims if (c["line"], c["text"]) == (text_of_line, text)]
        alike = [n for n, *key in found if key == [text_of_line, text]]
        # Equal numbers in equal lines are told apart by their order, if all of them are claims.
        if len(own) in (0, len(alike)):
            position = next(i for i, other in enumerate(alike) if other is number)
            yield number, text_of_line, own[position] if own else {}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    parser.add_argument("--keep", type=Path, help="a folder for the programs that get a fault")
    parser.add_argument("--traces", type=Path, help="a folder for all the traces")
    parser.add_argument("--verify", action="store_true", help="run them under gputrace verify")
    options = parser.parse_args()
    libraries = options.build.resolve() / "benchmarks"
    environment = os.environ | {"LD_LIBRARY_PATH": str(libraries), "PYTHONPATH": str(HERE)}
    tally, faults = Counter[tuple[str, str]](), 0
    for seed in range(options.seed, options.seed + options.count):
        with tempfile.TemporaryDirectory() as name:
            folder, design = Path(name), draw(seed)
            command = [str(options.build.resolve() / "bin/gputrace")]
            command += [*["verify"] * options.verify, "--json", "report.json"]
            command += ["-o", "run.gputrace", *build_program(design, seed, folder, libraries)]
            run = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, text=True, check=True
            )
            if options.traces:
                shutil.copy(folder / "run.gputrace", options.traces / f"{seed}.gputrace")
            claims = json.loads((folder / "report.json").read_text())["claims"]
            for number, line, claim in verdicts_on(design, run.stdout, claims):
                verdict = claim.get("verdict", "no claim")
                tally[number.truth, verdict] += 1
                if verdict in FAULTS.get(number.truth, ()):
                    faults += 1
                    print(f"seed {seed}: {number.truth} is {verdict}: {claim['text']} in {line!r}")
                    print(f"  {number.expression}, taken for {claim['formula']} ({claim['basis']})")
                    if options.keep:
                        shutil.copytree(folder, options.keep / str(seed), dirs_exist_ok=True)
    for (truth, verdict), count in sorted(tally.items()):
        print(f"{truth:8}{verdict:12}{count:6}")
    print(f"{options.count} programs, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
