"""PyTorch loops that tracing slows down. Each prints a name, a time and its unit."""

import time
from collections.abc import Callable

import torch


def report(name: str, action: Callable[[], object], passes: int) -> None:
    for _ in range(20):
        action()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(passes):
        action()
    torch.cuda.synchronize()
    print(f"{name}: {1e6 * (time.perf_counter() - start) / passes:.4f} us")


def train() -> None:
    optimizer.zero_grad()
    perceptron(batch).square().mean().backward()
    optimizer.step()


batch = torch.ones(64, 64, device="cuda")
tokens = torch.ones(1, 8, 256, device="cuda")
perceptron = torch.nn.Sequential(
    *[layer for _ in range(6) for layer in (torch.nn.Linear(64, 64), torch.nn.ReLU())]
).cuda()
decoder = torch.nn.TransformerDecoderLayer(256, 4, 512, batch_first=True, device="cuda").eval()
optimizer = torch.optim.SGD(perceptron.parameters(), lr=0.01)

with torch.no_grad():
    report("add", lambda: batch + batch, 5000)
    report("product", lambda: batch @ batch, 5000)
    report("item", lambda: batch.sum().item(), 2000)
    report("perceptron", lambda: perceptron(batch), 400)
    report("decoder", lambda: decoder(tokens, tokens), 200)
report("training", train, 100)
