"""An installed package with a timer of its own."""

import time


def measure(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start
