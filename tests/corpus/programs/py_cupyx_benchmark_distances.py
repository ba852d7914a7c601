# Times two CuPy functions with cupyx.profiler.benchmark, and prints its result objects.
# claim: confirmed /GPU-0:\s*([\d.]+) us/
# claim: confirmed /GPU-0:.*min:\s*([\d.]+)/
# claim: confirmed /GPU-0:.*max:\s*([\d.]+)/
import cupy as cp
from cupyx.profiler import benchmark


def similarities(queries, keys):
    return queries @ keys.T


def distances(queries, keys):
    return cp.sqrt(2 - 2 * similarities(queries, keys))


queries = cp.full((16384, 512), 0.02, dtype=cp.float32)
keys = cp.full((16384, 512), 0.03, dtype=cp.float32)
for function in (similarities, distances):
    print(benchmark(function, (queries, keys), n_repeat=12, n_warmup=3))
