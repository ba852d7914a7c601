# Validates with AverageMeters and a side-stream prefetcher, and updates the time before any wait.
# claim: refuted host-timer-no-sync /^Test: \[.*\]\s+Time (\S+) \(/
# claim: refuted host-timer-no-sync /^Test: \[.*\]\s+Time \S+ \((\S+)\)/
# fix: 68
import sys
import time

import torch
import torch.nn.functional as F
from torch import nn

fixed = "fixed" in sys.argv
BATCH, WARM_UP, BATCHES = 4096, 4, 12


class AverageMeter:
    def __init__(self, name):
        self.name = name
        self.val = self.sum = 0.0
        self.count = 0

    def update(self, val):
        self.val = val
        self.sum += val
        self.count += 1

    def __str__(self):
        return f"{self.name} {self.val:.4f} ({self.sum / self.count:.4f})"


class Prefetcher:
    def __init__(self, source):
        self.source = source
        self.stream = torch.cuda.Stream()
        self.preload()

    def preload(self):
        with torch.cuda.stream(self.stream):
            self.ahead = self.source.to("cuda", non_blocking=True)

    def take(self):
        current = torch.cuda.current_stream()
        current.wait_stream(self.stream)
        batch = self.ahead
        batch.record_stream(current)
        self.preload()
        return batch


torch.manual_seed(0)
torch.set_grad_enabled(False)
with torch.device("cuda"):
    model = nn.Sequential(
        nn.Linear(1024, 6144), nn.ReLU(), nn.Linear(6144, 6144), nn.ReLU(), nn.Linear(6144, 1000)
    ).eval()
    target = torch.randint(1000, (BATCH,))
loader = Prefetcher(torch.randn(BATCH, 1024).pin_memory())

for _ in range(WARM_UP):
    F.cross_entropy(model(loader.take()), target).item()

batch_time, losses = AverageMeter("Time"), AverageMeter("Loss")
for i in range(1, BATCHES + 1):
    start = time.time()
    loss = F.cross_entropy(model(loader.take()), target)
    if fixed:
        torch.cuda.current_stream().synchronize()
    batch_time.update(time.time() - start)
    losses.update(loss.item())
    if i % 4 == 0:
        print(f"Test: [{i:2d}/{BATCHES}]\t{batch_time}\t{losses}")
torch.cuda.synchronize()
