# Writes a Markdown report on an autotuned Triton kernel, with the tuning inside the timer.
# claim: doubtful cold-start /^\| kepler \| \d+ \| (\S+) \|/
# claim: doubtful cold-start /^\| kepler \| \d+ \| \S+ \| (\S+) \|$/
import sys
import time
from pathlib import Path

import torch
import triton
import triton.language as tl

fixed = "fixed" in sys.argv
N, STEPS, CALLS = 1 << 24, 256, 8


@triton.autotune(
    configs=[
        triton.Config({"BLOCK": 128}, num_warps=4),
        triton.Config({"BLOCK": 512}, num_warps=8),
    ],
    key=["n"],
)
@triton.jit
def kepler(mean_anomaly, out, n, steps, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = offsets < n
    mean = tl.load(mean_anomaly + offsets, mask=mask, other=0.0)
    anomaly = mean
    for _ in range(steps):
        anomaly = mean + 0.9 * tl.sin(anomaly)
    tl.store(out + offsets, anomaly, mask=mask)


def solve():
    kepler[lambda meta: (triton.cdiv(N, meta["BLOCK"]),)](orbits, solutions, N, STEPS)


orbits = torch.rand(N, device="cuda")
solutions = torch.empty_like(orbits)
if fixed:
    solve()
    solve()
torch.cuda.synchronize()

latencies = []
for _ in range(CALLS):
    start = time.perf_counter()
    solve()
    torch.cuda.synchronize()
    latencies.append(time.perf_counter() - start)
mean = sum(latencies) / CALLS

lines = [
    "| Kernel | Orbits | Mean latency (ms) | Throughput (Morbits/s) |",
    "|---|---:|---:|---:|",
    f"| kepler | {N} | {mean * 1e3:.3f} | {N / mean / 1e6:.1f} |",
]
Path("kepler_report.md").write_text("\n".join(lines) + "\n")
print("wrote kepler_report.md")
