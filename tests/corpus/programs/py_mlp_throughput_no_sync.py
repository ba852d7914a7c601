# Prints the inference throughput of a wide MLP, and stops the clock without waiting.
# claim: refuted host-timer-no-sync /^Throughput: (\S+) samples\/s$/
import sys
import time

import torch
from torch import nn

fixed = "fixed" in sys.argv
BATCH, WIDTH, BATCHES = 4096, 4096, 15

model = nn.Sequential(
    nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 100)
)
model.cuda().eval()
x = torch.randn(BATCH, WIDTH, device="cuda")
print(f"Parameters: {sum(p.numel() for p in model.parameters()) / 1e6:.1f}M, batch size {BATCH}")

with torch.no_grad():
    for _ in range(3):
        model(x)
    torch.cuda.synchronize()

    start = time.time()
    for _ in range(BATCHES):
        model(x)
    if fixed:
        torch.cuda.synchronize()
    throughput = BATCHES * BATCH / (time.time() - start)

print(f"Throughput: {throughput:.1f} samples/s")
print(f"Peak memory: {torch.cuda.max_memory_allocated() / 2**20:.0f} MiB")
torch.cuda.synchronize()
