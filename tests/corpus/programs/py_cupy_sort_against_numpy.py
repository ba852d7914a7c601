# Sorts an array with NumPy and with CuPy, transfers included, waiting through get().
# claim: confirmed /^CuPy time \(with transfers\): (\S+) sec$/
import time

import cupy as cp
import numpy as np

values = np.random.default_rng(0).random(10_000_000, dtype=np.float32)


def sort_on_gpu(array):
    return cp.sort(cp.asarray(array)).get()


s = time.time()
expected = np.sort(values)
cpu_time = time.time() - s

sort_on_gpu(values)
sort_on_gpu(values)
s = time.time()
actual = sort_on_gpu(values)
gpu_time = time.time() - s

print(f"Sorting {values.size:,} floats")
print(f"NumPy time (CPU): {cpu_time:.5f} sec")
print(f"CuPy time (with transfers): {gpu_time:.5f} sec")
print(f"Speed-up: {cpu_time / gpu_time:.1f}x, results equal: {np.array_equal(expected, actual)}")

# claim: confirmed /^Speed-up: (\S+)x/
