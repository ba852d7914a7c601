"""Draws a random benchmark: its timers, and the numbers that it prints, with the truth on each."""

import math
import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Optional

# "either" is a number that a faulty run went into, and hardly moved.
Truth = Literal["right", "wrong", "mislabelled", "either", "decoy"]


def trimmed(times: list[float]) -> float:
    return statistics.fmean(sorted(times)[1:-1] or times)


def smoothed(times: list[float]) -> float:
    return sum(0.3 * 0.7**age * time for age, time in enumerate(reversed(times)))


def geometric(times: list[float]) -> float:
    return math.exp(statistics.fmean(map(math.log, times)))


# gputrace has no formula for the last three.
STATISTICS: dict[str, Callable[[list[float]], float]] = {
    "mean": statistics.fmean,
    "total": sum,
    "least": min,
    "most": max,
    "median": statistics.median,
    "trimmed": trimmed,
    "smoothed": smoothed,
    "geometric": geometric,
}
WORDS = {"mean": "avg", "total": "total", "least": "best", "most": "max", "median": "median"}
UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6}
COUNTS = [2 * 1024**3, 4096 * 4096 * 12, 1e6, 3e9, 170496, 4093, 7, 1920 * 1080, 123456789]
RATES = {"GB/s": 1e9, "GFLOPS": 1e9, "items/s": 1.0, "FPS": 1.0, "MLUPS": 1e6}
NAMES = ["blur", "scan", "gemm", "reduce", "stencil", "sort", "свёртка", "転置", "Glättung"]


@dataclass
class Timer:
    name: str
    launches: int
    steps: int
    clock: str
    # For each run, whether it waits for its work.
    waits: list[bool]


@dataclass
class Number:
    # In the part of C and of Python that both read alike. A timer's seconds are in t0, t1, ...
    expression: str
    label: str
    unit: str
    truth: Truth
    # As for printf, or "d" for a whole number.
    digits: str


@dataclass
class Line:
    numbers: list[Number]
    layout: str


@dataclass
class Design:
    timers: list[Timer] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)


def draw_timer(dice: random.Random, name: str) -> Timer:
    runs = dice.choice([1, 1, 3, 5, 8, 12])
    waits = [dice.random() < 0.65] * runs
    if dice.random() < 0.2:
        waits[dice.randrange(runs)] = False
    clock = dice.choice(["steady", "steady", "date", "ticks"])
    return Timer(name, dice.choice([1, 1, 2, 3]), dice.randrange(400_000, 700_000), clock, waits)


def truth_of(statistic: str, waits: list[bool]) -> Truth:
    if all(waits):
        return "right"
    formula = STATISTICS[statistic]
    share = formula([1 if waited else 0.01 for waited in waits]) / formula([1.0] * len(waits))
    return "wrong" if share < 0.75 else "either"


def draw_digits(dice: random.Random) -> str:
    return dice.choice(
        [".0f", ".1f", ".2f", ".2f", ".3f", ".3f", ".4f", "f", "g", ".3g", ".3e", "d"]
    )


def draw_form(dice: random.Random, timer: Timer) -> Callable[[str, str, Truth], Number]:
    """How a time becomes a number. The rows of a column share one."""
    digits = draw_digits(dice)
    if dice.random() < 0.35:
        count, (unit, scale) = dice.choice(COUNTS), dice.choice(list(RATES.items()))
        return lambda time, _, truth: Number(
            f"{float(count)} / {time} / {scale}", f"{timer.name} speed", unit, truth, digits
        )
    unit = dice.choice(list(UNITS) if digits != "d" else ["us"])
    divisor = dice.choice([1, timer.launches])
    shown = dice.choice(list(UNITS)) if dice.random() < 0.06 else unit
    return lambda time, word, truth: Number(
        f"{time} / {divisor} * {UNITS[unit]}",
        f"{timer.name} {word} time",
        shown,
        truth if shown == unit else "mislabelled",
        digits,
    )


def draw_decoy(dice: random.Random) -> Number:
    noise = f"{dice.uniform(0.3, 3)} * {dice.uniform(0.3, 3)}"
    expression, label, unit = dice.choice(
        [
            (f"{dice.uniform(1, 6):.2f}", "previous release", "ms"),
            (noise, "earlier run", "ms"),
            (f"{noise} / 100", "earlier run", "ms"),
            (f"{noise} * 300", "quoted", "GB/s"),
            (dice.choice(["29.97", "60.0", "24.0"]), "camera", "FPS"),
            (f"{float(dice.choice(COUNTS))} / host[0] / 1e6", "parser", "MB/s"),
            ("host[0] * 1000", "pause", "ms"),
            (str(float(dice.choice(COUNTS))), "work", "Ops"),
            (noise, "loss", ""),
        ]
    )
    return Number(expression, label, unit, "decoy", draw_digits(dice))


def draw_rows(dice: random.Random, index: int, timer: Timer) -> list[list[Number]]:
    runs = len(timer.waits)
    forms = [draw_form(dice, timer) for _ in range(dice.choice([1, 1, 2]))]
    statistic = dice.choice([*STATISTICS, "mean", "mean"]) if runs > 1 else "mean"
    blocks = [(dice.choice([0, 0, 1, 2]) if runs > 3 else 0, runs)]
    column: Optional[str] = dice.choice(["each", "running", None, None]) if runs > 1 else None
    if column:
        statistic = "mean"
        blocks = [(run if column == "each" else 0, run + 1) for run in range(runs)]
    word = WORDS.get(statistic, "") if runs > 1 and column != "each" and dice.random() < 0.7 else ""
    return [
        [
            form(
                f"{statistic}(t{index}, {first}, {last})",
                word,
                truth_of(statistic, timer.waits[first:last]),
            )
            for form in forms
        ]
        for first, last in blocks
    ]


def draw(seed: int) -> Design:
    dice = random.Random(seed)
    design = Design([draw_timer(dice, name) for name in dice.sample(NAMES, dice.randint(1, 4))])
    groups = [draw_rows(dice, *timer) for timer in enumerate(design.timers) if dice.random() < 0.85]
    groups += [[[draw_decoy(dice)]] for _ in range(dice.randint(1, 3))]
    dice.shuffle(groups)
    for rows in groups:
        layout = dice.choice(["sentence", "sentence", "keys", "json", "brackets", "cells", "bare"])
        for row in rows:
            for number in row:
                # Without its label, a number cannot be in the wrong unit.
                if number.truth == "mislabelled":
                    number.truth = "either" if layout == "bare" else "wrong"
            design.lines.append(Line(row, layout))
    return design
