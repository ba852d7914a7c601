"""An ordinary, correct program that uses torch.compile, with and without CUDA graphs."""

import sys
import time

import torch

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(512, 2048), torch.nn.GELU(), torch.nn.Linear(2048, 8))
model = model.cuda()
inputs = torch.randn(4096, 512, device="cuda")

for mode in ("default", "reduce-overhead"):
    compiled = torch.compile(model, mode=mode)
    with torch.no_grad():
        for _ in range(3):
            compiled(inputs)
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(20):
            outputs = compiled(inputs)
        torch.cuda.synchronize()
        elapsed = time.perf_counter() - start
    print(f"{mode}: {elapsed / 20 * 1e3:.4f} ms per call", file=sys.stderr)
    print(f"{outputs.sum().item():.4f}")
