# Times a ranking head alone, and starts the clock while the tower before it is still running.
# claim: refuted host-timer-inherits-work /'head_ms': ([-\d.e+]+)/
# claim: refuted host-timer-inherits-work /'items_per_s': ([-\d.e+]+)/
import statistics
import sys
import time

import torch
from torch import nn

fixed = "fixed" in sys.argv
CANDIDATES = 18500


def main():
    torch.set_grad_enabled(False)
    tower = nn.Sequential(
        nn.Linear(600, 4096), nn.GELU(), nn.Linear(4096, 4096), nn.GELU(), nn.Linear(4096, 512)
    ).cuda()
    head = nn.Sequential(nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, 1)).cuda()
    features = torch.randn(CANDIDATES, 600, device="cuda")
    for _ in range(3):
        head(tower(features))
    torch.cuda.synchronize()

    samples = []
    for _ in range(14):
        embedded = tower(features)
        if fixed:
            torch.cuda.synchronize()
        t0 = time.perf_counter_ns()
        head(embedded)
        torch.cuda.synchronize()
        samples.append((time.perf_counter_ns() - t0) / 1e6)

    mean = statistics.fmean(samples)
    rate = round(CANDIDATES / mean * 1000)
    print({"candidates": CANDIDATES, "head_ms": round(mean, 3), "items_per_s": rate})


if __name__ == "__main__":
    main()
