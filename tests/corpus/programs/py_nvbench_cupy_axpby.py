# Times a raw CuPy kernel with NVBench, on the stream that NVBench provides.
# claim: confirmed /(?:Cold|Batch): ([\d.]+)ms GPU/
# claim: confirmed /(?:Cold|Batch): .* ([\d.]+)s total GPU/
# claim: confirmed /^\|\s*\d+x \|[^|]+\|[^|]+\|\s*([\d.]+) [mu]?s \|/
# claim: confirmed /^\|.*\|\s*([\d.]+)[KMGT] \|/
# claim: confirmed /^\|.*\|\s*([\d.]+) [GT]B\/s \|/
# claim: confirmed /^\|.*\dx \|\s*([\d.]+) [mu]?s \|$/
import sys

import cupy as cp
from cuda import bench

N = 1 << 29
SOURCE = """
extern "C" __global__ void axpby(const float* x, const float* y, float* z) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  z[i] = 2.0f * x[i] + 0.5f * y[i];
}
"""


def axpby(state):
    kernel = cp.RawKernel(SOURCE, "axpby")
    x = cp.full(N, 1.0, dtype=cp.float32)
    y = cp.full(N, 2.0, dtype=cp.float32)
    z = cp.empty_like(x)
    kernel((N // 256,), (256,), (x, y, z))
    cp.cuda.Device().synchronize()

    state.add_element_count(N)
    state.add_global_memory_reads(x.nbytes + y.nbytes)
    state.add_global_memory_writes(z.nbytes)

    def launcher(launch):
        with cp.cuda.Stream.from_external(launch.get_stream()):
            kernel((N // 256,), (256,), (x, y, z))

    state.exec(launcher)


if __name__ == "__main__":
    benchmark = bench.register(axpby)
    benchmark.set_stopping_criterion("sample-count")
    benchmark.set_criterion_param_int64("target-samples", 30)
    benchmark.set_batch_target_time(0.1)
    benchmark.set_timeout(0.5)
    bench.run_all_benchmarks(sys.argv[:1])
