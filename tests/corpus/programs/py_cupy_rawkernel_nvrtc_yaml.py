# Writes a YAML file on a raw hashing kernel, which NVRTC compiles between the timer's events.
# claim: doubtful cold-start /^mean_ms: (\S+)$/
# claim: doubtful cold-start /^keys_per_second: (\S+)$/
import sys

import cupy as cp
import yaml

fixed = "fixed" in sys.argv
KEYS, ROUNDS, CALLS = 1 << 24, 1024, 3
SOURCE = """
extern "C" __global__ void stretch(unsigned* digests, int rounds) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned h = i + 1;
  for (int r = 0; r < rounds; ++r) {
    h = (h ^ (h >> 15)) * 2654435761u + r;
  }
  digests[i] = h;
}
"""

stretch = cp.RawKernel(SOURCE, "stretch")
digests = cp.zeros(KEYS, dtype=cp.uint32)
start, stop = cp.cuda.Event(), cp.cuda.Event()


def hash_keys():
    stretch((KEYS // 256,), (256,), (digests, cp.int32(ROUNDS)))


if fixed:
    hash_keys()
    hash_keys()
cp.cuda.Device().synchronize()

start.record()
for _ in range(CALLS):
    hash_keys()
stop.record()
stop.synchronize()
mean_ms = cp.cuda.get_elapsed_time(start, stop) / CALLS

summary = {
    "kernel": "stretch",
    "keys": KEYS,
    "results": {"mean_ms": round(mean_ms, 4), "keys_per_second": round(KEYS / mean_ms * 1e3)},
}
with open("key_stretching.yaml", "w") as file:
    yaml.safe_dump(summary, file, sort_keys=False)
print("wrote key_stretching.yaml")
