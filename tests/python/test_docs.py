"""Runs the tutorial and the API's example. Their output must be as shown, but for its numbers."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


def without_numbers(text):
    text = re.sub(r"(?<!status )\d[\d.e+-]*( ?[mµ]?s\b)?", "#", text)
    return re.sub(r"[\s_=]+", " ", text).strip()


@pytest.mark.parametrize("page", ["tutorial.md", "python.md"])
def test_the_commands_give_the_output_that_is_shown(shell, page):
    commands = 0
    for kind, block in re.findall(r"^```(\S*)\n(.*?)^```", (DOCS / page).read_text(), re.S | re.M):
        if named := re.match(r"(?:#|//) (\w+\.\w+)\n", block):
            Path(named[1]).write_text(block)
        for step in re.split(r"^\$ ", block, flags=re.M)[1:] if kind == "console" else []:
            command, *shown = step.splitlines()
            printed = without_numbers(shell(command).stdout)
            for line in shown:
                # Where a line is cut depends on the width of the numbers beside it.
                uncut = line[: max(line.index("\u2026") - 5, 0)] if "\u2026" in line else line
                assert without_numbers(uncut) in printed, command
            commands += 1
    assert commands > 0
