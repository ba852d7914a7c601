# Sweeps a CuPy DGEMM over sizes with timeit, never waiting in it, and writes a CSV file.
# claim: refuted host-timer-no-sync /^\d+,[^,]*,([^,]+),[^,]+$/
# claim: refuted host-timer-no-sync /^\d+,[^,]*,[^,]+,([^,]+)$/
# fix: 20
import csv
import sys
import timeit
from functools import partial

import cupy as cp

fixed = "fixed" in sys.argv
NUMBER = 4


def multiply(a, b, c):
    cp.dot(a, b, out=c)
    if fixed:
        cp.cuda.get_current_stream().synchronize()
    return c


rows = []
for n in (4096, 5120, 6144, 8192):
    a = cp.full((n, n), 0.25)
    b = cp.full((n, n), 4.0)
    call = partial(multiply, a, b, cp.empty_like(a))
    call()
    call()
    cp.cuda.Device().synchronize()
    seconds = timeit.timeit(call, number=NUMBER) / NUMBER
    cp.cuda.Device().synchronize()
    rows.append([n, a.dtype.name, seconds, round(2 * n**3 / seconds / 1e9, 1)])

with open("dgemm_sweep.csv", "w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["n", "dtype", "seconds", "gflops"])
    writer.writerows(rows)
print(f"wrote {len(rows)} rows to dgemm_sweep.csv")
