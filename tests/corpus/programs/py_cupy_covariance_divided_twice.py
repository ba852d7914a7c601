# Times a covariance matrix, and divides by the number of runs both in the helper and after it.
# claim: refuted wrong-arithmetic /^covariance: (\S+) ms per run$/
import sys
import time

import cupy as cp

fixed = "fixed" in sys.argv
RUNS = 24


def covariance(data):
    centred = data - data.mean(axis=0)
    return centred.T @ centred / (len(data) - 1)


def benchmark(function, argument):
    function(argument)
    cp.cuda.Stream.null.synchronize()
    start = time.perf_counter()
    for _ in range(RUNS):
        function(argument)
    cp.cuda.Stream.null.synchronize()
    return (time.perf_counter() - start) / RUNS


observations = cp.random.standard_normal((16384, 2048), dtype=cp.float32)
seconds = benchmark(covariance, observations)
if not fixed:
    seconds /= RUNS

print(f"observations={observations.shape[0]} variables={observations.shape[1]} runs={RUNS}")
print(f"covariance: {seconds * 1e3:.4f} ms per run")
