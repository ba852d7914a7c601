# Sweeps batch sizes into a CSV file with semicolons, and each timer inherits its warm-up.
# claim: refuted host-timer-inherits-work /^\d+;([\d.]+);\d+$/
# claim: refuted host-timer-inherits-work /^\d+;[\d.]+;(\d+)$/
# fix: 23
import csv
import sys
import time

import torch
from torch import nn

fixed = "fixed" in sys.argv
WARM_UP, ITERATIONS = 12, 4


@torch.inference_mode()
def measure(model, batch_size):
    x = torch.randn(batch_size, 4096, device="cuda")
    for _ in range(WARM_UP):
        model(x)
    if fixed:
        torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(ITERATIONS):
        model(x)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / ITERATIONS


with torch.device("cuda"):
    scorer = nn.Sequential(nn.Linear(4096, 6144), nn.ReLU(), nn.Linear(6144, 2048)).eval()

with open("scorer_batch_sweep.csv", "w", newline="") as file:
    writer = csv.writer(file, delimiter=";", lineterminator="\n")
    writer.writerow(["batch size", "latency [ms]", "samples/s"])
    for size in (2048, 4096, 8192):
        seconds = measure(scorer, size)
        writer.writerow([size, f"{seconds * 1e3:.1f}", round(size / seconds)])
print("wrote scorer_batch_sweep.csv")
