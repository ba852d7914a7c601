# Times a Numba N-body potential with a decorator that never synchronizes.
# claim: refuted host-timer-no-sync /^Function 'evaluate' executed in (\S+)s$/
# fix: 24
import functools
import math
import sys
import time

import numpy as np
from numba import cuda

np.row_stack = np.vstack  # numba-cuda still refers to this alias, which NumPy 2.5 removed
fixed = "fixed" in sys.argv
BODIES, THREADS = 1 << 16, 128


def timed(function):
    @functools.wraps(function)
    def wrapper(*args):
        start = time.perf_counter()
        result = function(*args)
        if fixed:
            cuda.synchronize()
        elapsed = time.perf_counter() - start
        print(f"Function {function.__name__!r} executed in {elapsed:.5f}s")
        return result

    return wrapper


@cuda.jit
def potential(x, y, out):
    i = cuda.grid(1)
    if i < x.size:
        total = 0.0
        for j in range(x.size):
            dx = x[j] - x[i]
            dy = y[j] - y[i]
            total += 1.0 / math.sqrt(dx * dx + dy * dy + 1e-4)
        out[i] = -total / x.size


@timed
def evaluate(x, y, out):
    potential[BODIES // THREADS, THREADS](x, y, out)
    return out


rng = np.random.default_rng(3)
x, y = cuda.to_device(rng.random(BODIES)), cuda.to_device(rng.random(BODIES))
out = cuda.device_array(BODIES)
for _ in range(2):
    potential[BODIES // THREADS, THREADS](x, y, out)
cuda.synchronize()

for _ in range(3):
    energy = evaluate(x, y, out).copy_to_host().mean() / 2
print(f"energy per body: {energy:.5f}")
