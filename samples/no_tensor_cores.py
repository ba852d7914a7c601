"""Prints a right time, for a product that the tensor cores would do several times as fast."""

import sys
import time

import torch

if sys.argv[1:] == ["fixed"]:
    torch.set_float32_matmul_precision("high")
a = torch.ones(8192, 8192, device="cuda")
torch.mm(a, a)
torch.cuda.synchronize()

start = time.perf_counter()
torch.mm(a, a)
torch.cuda.synchronize()
print(f"{1e3 * (time.perf_counter() - start):.5f}ms")
