"""Lacks three waits. Its `torch` is a stand-in, which runs kernels of a given length."""

import functools
import time
import timeit

import torch as th


def timed(function):
    @functools.wraps(function)
    def wrapper():
        start = time.perf_counter()
        function()
        print(f"decorated {(time.perf_counter() - start) * 1e3:.4f} ms")

    return wrapper


@timed
def decorated():
    th.spin(40)


def step():
    return th.spin(10)  # A comment.


decorated()
th.cuda.synchronize()
print(f"step {timeit.timeit(step, number=4) * 1e3:.4f} ms")
th.cuda.synchronize()
print(f"lambda {timeit.timeit(lambda: th.spin(20), number=2) * 1e3:.4f} ms")
th.cuda.synchronize()
