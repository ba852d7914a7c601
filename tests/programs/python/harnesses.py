"""Timers that a harness or a helper keeps. Each prints the line that its fix must name."""

import contextlib
import sys
import time
import timeit

from scenarios import cuda, print_previous_line, spin

waits = "fixed" in sys.argv


def step():
    spin(40)
    if waits:
        cuda.cuCtxSynchronize()


def by_timeit():
    print("line", step.__code__.co_firstlineno + 1)
    print(f"{timeit.timeit(lambda: step(), number=2) / 2 * 1e3:.2f} ms")


def by_with_block():
    @contextlib.contextmanager
    def timed():
        start = time.perf_counter()
        yield
        elapsed = time.perf_counter() - start
        print_previous_line()
        print(f"{elapsed:.7f} s")

    with timed():
        step()


def by_package():
    from stopwatch import measure

    print("line", step.__code__.co_firstlineno + 1)
    print(f"{measure(step) * 1e3:.4f} ms")


def by_package_unprinted():
    from stopwatch import measure

    measure(step)


globals()[sys.argv[1]]()
cuda.cuCtxSynchronize()
