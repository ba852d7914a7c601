"""The PyTorch work that the benchmarks time. Each result is a line with a name and a number."""

import time
from collections.abc import Callable

import torch


def seconds_each(action: Callable[[], object], count: int, rounds: int) -> float:
    batches = []
    for _ in range(rounds):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            action()
        torch.cuda.synchronize()
        batches.append((time.perf_counter() - start) / count)
    return sum(batches) / rounds


def train() -> None:
    optimizer.zero_grad()
    model(batch).square().mean().backward()
    optimizer.step()


small = torch.ones(256, device="cuda")
torch.add(small, small)
print("short-loop-us", 1e6 * seconds_each(lambda: small + small, 1_000, rounds=10))
print("small-op-us", 1e6 * seconds_each(lambda: small + small, 10_000, rounds=30))

layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, batch_first=True, device="cuda")
model = torch.nn.TransformerEncoder(layer, 4)
optimizer = torch.optim.AdamW(model.parameters())
batch = torch.randn(16, 256, 1024, device="cuda")
train()
print("training-step-ms", 1e3 * seconds_each(train, 2, rounds=9))
