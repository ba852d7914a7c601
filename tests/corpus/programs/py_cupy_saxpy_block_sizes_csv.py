# Times a raw SAXPY kernel at several block sizes, and prints the median of each as CSV.
# claim: confirmed /^\d+,\d+,([^,]+),[^,]+$/
# claim: confirmed /^\d+,\d+,[^,]+,([^,]+)$/
import statistics

import cupy as cp

SOURCE = """
extern "C" __global__ void saxpy(float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += a * x[i];
}
"""
N = 1 << 27

saxpy = cp.RawKernel(SOURCE, "saxpy")
x = cp.ones(N, dtype=cp.float32)
y = cp.zeros(N, dtype=cp.float32)
arguments = (cp.float32(0.5), x, y)
before, after = cp.cuda.Event(), cp.cuda.Event()

print("elements,block,median_us,bandwidth_GBps")
for block in (64, 128, 256, 1024):
    saxpy((N // block,), (block,), arguments)
    cp.cuda.Device().synchronize()
    microseconds = []
    for _ in range(11):
        before.record()
        saxpy((N // block,), (block,), arguments)
        after.record()
        after.synchronize()
        microseconds.append(1000 * cp.cuda.get_elapsed_time(before, after))
    median = statistics.median(microseconds)
    print(f"{N},{block},{median:.1f},{12 * N / median / 1000:.1f}")
