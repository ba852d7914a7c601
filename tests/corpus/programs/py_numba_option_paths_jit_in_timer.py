# Times a Numba kernel that grows prices along paths, with its compilation inside the timer.
# claim: doubtful cold-start /^GPU time: (\S+) seconds$/
import sys
from timeit import default_timer as timer

import numpy as np
from numba import cuda

np.row_stack = np.vstack  # numba-cuda still refers to this alias, which NumPy 2.5 removed
fixed = "fixed" in sys.argv
PATHS, DAYS, THREADS = 1 << 22, 8000, 256


@cuda.jit
def grow(spot, final, days):
    i = cuda.grid(1)
    if i < spot.size:
        price = spot[i]
        shock = price / 200.0
        for _ in range(days):
            shock = 3.99 * shock * (1.0 - shock)
            price += price * 0.001 * (shock - 0.5)
        final[i] = price


spot = cuda.to_device(np.linspace(80.0, 120.0, PATHS))
final = cuda.device_array_like(spot)
blocks = PATHS // THREADS
if fixed:
    for _ in range(2):
        grow[blocks, THREADS](spot, final, DAYS)
cuda.synchronize()

start = timer()
grow[blocks, THREADS](spot, final, DAYS)
cuda.synchronize()
duration = timer() - start

print("GPU time:", duration, "seconds")
print(f"mean payoff: {np.maximum(final.copy_to_host() - 100.0, 0.0).mean():.2f}")
