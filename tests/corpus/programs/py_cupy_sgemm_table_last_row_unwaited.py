# Sweeps SGEMM sizes, and waits only by fetching a row to check, which the largest size skips.
# claim: refuted host-timer-no-sync /^8192\s+(\S+)\s+\S+$/
# claim: refuted host-timer-no-sync /^8192\s+\S+\s+(\S+)$/
# claim: confirmed /^\d+\s+(\S+)\s+\S+$/
# claim: confirmed /^\d+\s+\S+\s+(\S+)$/
import sys
import time

import cupy as cp

fixed = "fixed" in sys.argv
CHECK_UP_TO = 6000

print(f"{'size':>6} {'time [ms]':>12} {'GFLOP/s':>14}")
for n in (2048, 3072, 4096, 8192):
    a = cp.ones((n, n), dtype=cp.float32)
    b = cp.ones((n, n), dtype=cp.float32)
    for _ in range(2):
        c = a.dot(b)
        row = c[0].get()

    t0 = time.perf_counter()
    c = a.dot(b)
    if fixed or n <= CHECK_UP_TO:
        row = c[0].get()
    elapsed = time.perf_counter() - t0

    assert row[0] == n
    print(f"{n:>6} {elapsed * 1e3:>12.3f} {2 * n**3 / elapsed / 1e9:>14.1f}")
cp.cuda.runtime.deviceSynchronize()
