# Times a filter with cupyx.profiler.benchmark, while the filter runs on a stream of its own.
# claim: refuted wrong-stream /GPU-0:\s*([\d.]+) us/
# claim: refuted wrong-stream /GPU-0:.*min:\s*([\d.]+)/
# claim: refuted wrong-stream /GPU-0:.*max:\s*([\d.]+)/
import sys

import cupy as cp
from cupyx.profiler import benchmark

fixed = "fixed" in sys.argv
SAMPLES, TAPS = 1 << 24, 1024
SOURCE = """
extern "C" __global__ void fir(const float* x, const float* h, float* y, int taps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int k = 0; k < taps; ++k) sum += h[k] * x[i + k];
  y[i] = sum;
}
"""


class LowPass:
    def __init__(self):
        self.kernel = cp.RawKernel(SOURCE, "fir")
        self.stream = cp.cuda.Stream(non_blocking=True)
        self.taps = cp.full(TAPS, 1 / TAPS, dtype=cp.float32)
        self.output = cp.empty(SAMPLES, dtype=cp.float32)

    def apply(self, signal):
        arguments = (signal, self.taps, self.output, cp.int32(TAPS))
        with self.stream:
            self.kernel((SAMPLES // 256,), (256,), arguments)


low_pass = LowPass()
signal = cp.full(SAMPLES + TAPS, 2.0, dtype=cp.float32)
cp.cuda.Device().synchronize()
low_pass.apply(signal)
cp.cuda.Device().synchronize()

with low_pass.stream if fixed else cp.cuda.Stream.null:
    result = benchmark(low_pass.apply, (signal,), n_repeat=15, n_warmup=2, name="low_pass")
cp.cuda.Device().synchronize()
print(result)
