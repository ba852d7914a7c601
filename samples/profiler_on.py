"""Times many short launches inside PyTorch's profiler, which slows each of them."""

import contextlib
import sys
import time

import torch

x = torch.randn(64, 64, device="cuda")


def forward() -> None:
    for _ in range(200):
        x.add_(1)
    torch.cuda.synchronize()


forward()
with contextlib.nullcontext() if sys.argv[1:] == ["fixed"] else torch.profiler.profile():
    forward()
    start = time.perf_counter()
    forward()
    seconds = time.perf_counter() - start
print(f"forward: {seconds * 1e3:.3f} ms")
