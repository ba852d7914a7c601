# Compares an activation with its torch.compile form, whose compilation falls inside the timer.
# claim: confirmed /^eager: (\S+) ms\/iter$/
# claim: doubtful cold-start /^fused: (\S+) ms\/iter$/
import os
import sys
import time

import torch

fixed = "fixed" in sys.argv
ITERATIONS = 50
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")


def activation(x):
    return x * torch.sigmoid(1.702 * x)


def warm_up(fn, x):
    for _ in range(3):
        fn(x)


def bench(fn, x):
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(ITERATIONS):
        fn(x)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e3 / ITERATIONS


hidden = torch.randn(16384, 16384, device="cuda")
warm_up(activation, hidden)
print(f"eager: {bench(activation, hidden):.3f} ms/iter")

fused = torch.compile(activation)
if fixed:
    warm_up(fused, hidden)
print(f"fused: {bench(fused, hidden):.3f} ms/iter")
