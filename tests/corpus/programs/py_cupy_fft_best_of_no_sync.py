# Takes the best of seven 2-D FFTs, and reads the clock before it waits for each.
# claim: refuted host-timer-no-sync /^fft2, best of 7: (\S+) s$/
import sys
import time

import cupy as cp

fixed = "fixed" in sys.argv
N = 8192
device = cp.cuda.Device()

signal = cp.random.rand(N, N, dtype=cp.float32).astype(cp.complex64)
for _ in range(2):
    cp.fft.fft2(signal)
device.synchronize()

times = []
for _ in range(7):
    t = time.perf_counter()
    cp.fft.fft2(signal)
    if fixed:
        device.synchronize()
    times.append(time.perf_counter() - t)
    device.synchronize()

print(f"grid {N}x{N}, {signal.dtype}, {signal.nbytes / 1e6:.0f} MB")
print("fft2, best of 7:", min(times), "s")
