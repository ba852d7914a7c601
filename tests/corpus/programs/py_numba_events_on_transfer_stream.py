# Times a Numba kernel with events that are recorded on the transfer stream, not on its own.
# claim: refuted wrong-stream /^run \d+: kernel (\S+) ms$/
# claim: refuted wrong-stream /^average: (\S+) ms$/
import sys

import numpy as np
from numba import cuda

np.row_stack = np.vstack  # numba-cuda still refers to this alias, which NumPy 2.5 removed
fixed = "fixed" in sys.argv
POINTS, DEGREE, THREADS, RUNS = 1 << 22, 12000, 256, 4


@cuda.jit
def chebyshev(points, values, degree):
    i = cuda.grid(1)
    if i < points.size:
        x = points[i]
        previous = 1.0
        current = x
        for _ in range(degree - 1):
            following = 2.0 * x * current - previous
            previous = current
            current = following
        values[i] = current


transfer, compute = cuda.stream(), cuda.stream()
points = cuda.to_device(np.linspace(-1.0, 1.0, POINTS), stream=transfer)
values = cuda.device_array(POINTS, stream=compute)
transfer.synchronize()
kernel = chebyshev[POINTS // THREADS, THREADS, compute]
for _ in range(2):
    kernel(points, values, DEGREE)
cuda.synchronize()

stream = compute if fixed else transfer
start, end = cuda.event(), cuda.event()
times = []
for run in range(RUNS):
    start.record(stream)
    kernel(points, values, DEGREE)
    end.record(stream)
    cuda.synchronize()
    times.append(cuda.event_elapsed_time(start, end))
    print(f"run {run}: kernel {times[-1]:.3f} ms")
print(f"average: {sum(times) / RUNS:.2f} ms")
