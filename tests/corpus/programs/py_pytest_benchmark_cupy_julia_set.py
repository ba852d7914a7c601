# Times a raw CuPy kernel with pytest-benchmark's fixture, without waiting for it.
# claim: refuted host-timer-no-sync /^test_julia\s+([\d,.]+)\s/
# claim: refuted host-timer-no-sync /^test_julia\s+\S+\s+([\d,.]+)\s/
# claim: refuted host-timer-no-sync /^test_julia(?:\s+\S+){2}\s+([\d,.]+)\s/
# claim: refuted host-timer-no-sync /^test_julia(?:\s+\S+){4}\s+([\d,.]+)\s/
# claim: refuted host-timer-no-sync /^test_julia\s.*\d;\d+\s+([\d,.]+)\s/
# fix: 36
import os
import sys

import cupy as cp
import pytest

fixed = "fixed" in sys.argv
SIDE, DEPTH = 4096, 1500
SOURCE = """
extern "C" __global__ void julia(int* counts, int side, int depth) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = (i % side) * 0.6f / side - 0.3f, y = (i / side) * 0.6f / side - 0.3f;
  int n = 0;
  for (; n < depth && x * x + y * y < 4.0f; ++n) {
    float next = x * x - y * y - 0.12f;
    y = 2.0f * x * y + 0.2f;
    x = next;
  }
  counts[i] = n;
}
"""
julia = cp.RawKernel(SOURCE, "julia")


def render(counts):
    julia((SIDE * SIDE // 256,), (256,), (counts, cp.int32(SIDE), cp.int32(DEPTH)))
    if fixed:
        cp.cuda.Device().synchronize()
    return counts


@pytest.fixture
def canvas():
    counts = cp.zeros(SIDE * SIDE, dtype=cp.int32)
    for _ in range(3):
        render(counts)
    cp.cuda.Device().synchronize()
    return counts


def test_julia(benchmark, canvas):
    counts = benchmark(render, canvas)
    assert int(counts[0]) > 0


if __name__ == "__main__":
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    options = ["-q", "-p", "no:cacheprovider", "-p", "pytest_benchmark.plugin"]
    limits = ["--benchmark-max-time=0.001", "--benchmark-min-rounds=12"]
    sys.exit(pytest.main([__file__, *options, *limits]))
