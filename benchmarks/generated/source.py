"""Writes a design as a program in C, C++ or Python."""

import json

from design import STATISTICS, Design, Line

C_START = """
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#ifdef __cplusplus
#include <iomanip>
#include <iostream>
extern "C" {
#endif
void launch(int), finish(void);
#ifdef __cplusplus
}
#endif
static long ticks(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000L + t.tv_nsec;
}
static double steady(void) { return ticks() * 1e-9; }
static double date(void) {
  struct timeval t;
  gettimeofday(&t, 0);
  return t.tv_sec + t.tv_usec * 1e-6;
}
static int order(const void* a, const void* b) { return *(real*)a < *(real*)b ? -1 : 1; }
static real* sorted(real* t, int a, int b) {
  static real copy[64];
  for (int i = a; i < b; ++i) copy[i - a] = t[i];
  qsort(copy, b - a, sizeof *t, order);
  return copy;
}
#define STATISTIC(name) static real name(real* t, int a, int b)
STATISTIC(total) { real s = 0; while (a < b) s += t[a++]; return s; }
STATISTIC(mean) { return total(t, a, b) / (b - a); }
STATISTIC(least) { return sorted(t, a, b)[0]; }
STATISTIC(most) { return sorted(t, a, b)[b - a - 1]; }
STATISTIC(median) { return sorted(t, a, b)[(b - a) / 2]; }
STATISTIC(trimmed) { return b - a > 2 ? mean(sorted(t, a, b), 1, b - a - 1) : mean(t, a, b); }
STATISTIC(smoothed) { real s = 0; while (a < b) s = 0.7 * s + 0.3 * t[a++]; return s; }
STATISTIC(geometric) {
  double s = 0;
  for (int i = a; i < b; ++i) s += log(t[i]);
  return exp(s / (b - a));
}
int main(void) {
launch(1), finish();
"""

PYTHON_START = """
import ctypes, time
from design import STATISTICS
work = ctypes.CDLL("libgenerated_work.so")
launch, finish = work.launch, work.finish
steady, date, ticks = time.perf_counter, time.time, time.perf_counter_ns
launch(1), finish()
"""


def templates_of(line: Line) -> tuple[str, str]:
    """The line's heading, and the line with a NUL for each number."""
    named = [(number.label.replace("  ", " "), number.unit) for number in line.numbers]
    keys = [
        f"{label} {unit}".strip().replace(" ", "_").replace("/", "_per_") for label, unit in named
    ]
    if line.layout == "cells":
        heading = " | ".join(f"{label} ({unit})" if unit else label for label, unit in named)
        return f"| row | {heading} |", "| a | " + "\0 | " * len(named)
    return "", {
        "sentence": ", ".join(f"{label}: \0 {unit}" for label, unit in named),
        "keys": " ".join(f"{key}=\0" for key in keys),
        "json": "{" + ", ".join(f'"{key}": \0' for key in keys) + "}",
        "brackets": "; ".join(f"{label} (\0) {unit}" for label, unit in named),
        "bare": named[0][0].split()[0] + "\t\0" * len(named),
    }[line.layout]


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def print_statement(line: Line, style: str) -> str:
    texts = templates_of(line)[1].split("\0")
    whole = "int" if style in ("percent", "braces", "f-string") else "(long)"
    values = [f"{whole}({n.expression})" if n.digits == "d" else n.expression for n in line.numbers]
    digits = [n.digits.replace("d", "d" if whole == "int" else "ld") for n in line.numbers]

    def joined(fields: list[str], parts: list[str] = texts) -> str:
        return "".join(text + field for text, field in zip(parts, [*fields, ""]))

    doubled = [text.replace("{", "{{").replace("}", "}}") for text in texts]
    if style == "iostream":
        kinds = {"f": "fixed", "e": "scientific", "g": "defaultfloat", "d": "fixed"}
        fields = [
            f" << std::{kinds[d[-1]]} << std::setprecision({d[1] if d[0] == '.' else 6})"
            f" << ({value}) << "
            for d, value in zip(digits, values)
        ]
        return f"std::cout << {joined(fields, list(map(quoted, texts)))} << std::endl;"
    if style == "f-string":
        fields = [f"{{{value}:{d}}}" for d, value in zip(digits, values)]
        return f"print(f{quoted(joined(fields, doubled))})"
    arguments = ", ".join(values)
    if style == "braces":
        text = joined([f"{{:{d}}}" for d in digits], doubled)
        return f"print({quoted(text)}.format({arguments}))"
    text = joined([f"%{d}" for d in digits])
    if style == "percent":
        return f"print({quoted(text)} % ({arguments},))"
    return f"printf({quoted(text + chr(10))}, {arguments});"


def print_statements(design: Design, style: str, put: str) -> list[str]:
    statements, last_heading = [], ""
    for line in design.lines:
        heading = templates_of(line)[0]
        if heading != last_heading:
            statements.append(put.format(quoted(heading or "--- results ---")))
        statements.append(print_statement(line, style))
        last_heading = heading
    return statements


def in_c(design: Design, style: str, real: str) -> str:
    lines = [f"typedef {real} real;", C_START]
    lines += [
        "real host[1];",
        "long h = ticks();",
        "usleep(3000);",
        "host[0] = (ticks() - h) / 1e9;",
    ]
    for index, timer in enumerate(design.timers):
        runs, is_whole = len(timer.waits), timer.clock == "ticks"
        lines += [
            f"real t{index}[{runs}];",
            f"int w{index}[] = {{{', '.join(str(int(waits)) for waits in timer.waits)}}};",
            f"for (int i = 0; i < {runs}; ++i) {{",
            f"  {'long' if is_whole else 'double'} start = {timer.clock}();",
            f"  for (int j = 0; j < {timer.launches}; ++j) launch({timer.steps});",
            f"  if (w{index}[i]) finish();",
            f"  t{index}[i] = ({timer.clock}() - start){' / 1e9' if is_whole else ''};",
            "  finish();",
            "}",
        ]
    return "\n".join([*lines, *print_statements(design, style, "puts({});"), "}\n"])


def in_python(design: Design, style: str) -> str:
    lines = [PYTHON_START]
    lines += [f"def {name}(t, a, b): return STATISTICS['{name}'](t[a:b])" for name in STATISTICS]
    lines += ["h = steady()", "time.sleep(0.003)", "host = [steady() - h]"]
    for index, timer in enumerate(design.timers):
        lines += [
            f"t{index} = []",
            f"for waits in {timer.waits}:",
            f"    start = {timer.clock}()",
            f"    for _ in range({timer.launches}): launch({timer.steps})",
            "    if waits: finish()",
            f"    t{index}.append(({timer.clock}() - start){' / 1e9' * (timer.clock == 'ticks')})",
            "    finish()",
        ]
    return "\n".join([*lines, *print_statements(design, style, "print({})"), ""])
