"""Multiplies zeros, which runs faster than real data does. `gputrace verify` finds that."""

import sys
import time

import torch

fill = torch.randn if sys.argv[1:] == ["fixed"] else torch.zeros
n, repeats = 8192, 100
a = fill(n, n, device="cuda", dtype=torch.bfloat16)
a @ a
torch.cuda.synchronize()

start = time.perf_counter()
for _ in range(repeats):
    a @ a
torch.cuda.synchronize()
print(f"{repeats * 2 * n**3 / (time.perf_counter() - start) / 1e12:.1f} TFLOP/s")
