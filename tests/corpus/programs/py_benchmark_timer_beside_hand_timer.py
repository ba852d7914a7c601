# Times a LoRA layer rightly with torch.utils.benchmark, and its merged form with a bare clock.
# claim: confirmed /^separate adapter:\s+(\S+) ms$/
# claim: refuted host-timer-no-sync /^merged weights:\s+(\S+) ms$/
# fix: 42
import sys
import time

import torch
from torch.utils import benchmark

fixed = "fixed" in sys.argv
WIDTH, RANK, RUNS = 4096, 256, 20

torch.manual_seed(0)
x = torch.randn(6144, WIDTH, device="cuda")
weight = torch.randn(WIDTH, WIDTH, device="cuda") / 64
down = torch.randn(WIDTH, RANK, device="cuda") / 64
up = torch.randn(RANK, WIDTH, device="cuda") / 64
merged_weight = weight + down @ up


def separate():
    return x @ weight + x @ down @ up


def merged():
    return x @ merged_weight


for _ in range(2):
    difference = (separate() - merged()).abs().max().item()
print(f"max difference {difference:.1e}")

measurement = benchmark.Timer(stmt="fn()", globals={"fn": separate}).timeit(RUNS)
print(f"separate adapter: {measurement.mean * 1e3:8.3f} ms")

tic = time.perf_counter()
for _ in range(RUNS):
    merged()
if fixed:
    torch.cuda.synchronize()
toc = time.perf_counter()
print(f"merged weights:   {(toc - tic) / RUNS * 1e3:8.3f} ms")
torch.cuda.synchronize()
