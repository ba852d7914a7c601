# Prints the bandwidth of a triad from a byte count that is multiplied by the item size again.
# claim: confirmed /^Triad:\s+(\S+) ms/
# claim: refuted impossible-rate /^Triad:.* (\S+) GB\/s$/
import sys

import cupy as cp

fixed = "fixed" in sys.argv
N, CALLS = 1 << 29, 10
SOURCE = """
extern "C" __global__ void triad(double* a, const double* b, const double* c, double q) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  a[i] = b[i] + q * c[i];
}
"""

triad = cp.RawKernel(SOURCE, "triad")
a, b, c = cp.empty(N), cp.full(N, 1.0), cp.full(N, 2.0)
arguments = (a, b, c, cp.float64(3.0))
for _ in range(2):
    triad((N // 256,), (256,), arguments)
cp.cuda.Device().synchronize()

start, stop = cp.cuda.Event(), cp.cuda.Event()
start.record()
for _ in range(CALLS):
    triad((N // 256,), (256,), arguments)
stop.record()
stop.synchronize()
ms = cp.cuda.get_elapsed_time(start, stop) / CALLS

moved = 3 * (a.size if fixed else a.nbytes) * a.itemsize
print(f"Array size: {N} elements")
print(f"Triad: {ms:8.3f} ms {moved / ms / 1e6:10.1f} GB/s")
