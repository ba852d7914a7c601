# Times convolutions with cudnn.benchmark's search inside the timer, into a tab-separated file.
# claim: doubtful cold-start /^conv_tower\s+\d+\s+(\S+)\s+\S+$/
# claim: doubtful cold-start /^conv_tower\s+\d+\s+\S+\s+(\S+)$/
import sys
import time

import torch
from torch import nn

fixed = "fixed" in sys.argv
BATCH, ITERATIONS = 64, 8

torch.backends.cudnn.benchmark = True
torch.set_grad_enabled(False)
with torch.device("cuda"):
    layers = []
    for _ in range(4):
        layers += [nn.Conv2d(256, 256, 3, padding=1, bias=False), nn.ReLU(inplace=True)]
    tower = nn.Sequential(*layers).eval()
    images = torch.randn(BATCH, 256, 48, 48)

if fixed:
    for _ in range(3):
        tower(images)
torch.cuda.synchronize()

start = time.perf_counter()
for _ in range(ITERATIONS):
    tower(images)
torch.cuda.synchronize()
latency = (time.perf_counter() - start) / ITERATIONS

with open("conv_tower_speed.tsv", "w") as file:
    print("model", "batch", "latency_ms", "images/s", sep="\t", file=file)
    print(f"conv_tower\t{BATCH}\t{latency * 1e3:.3f}\t{BATCH / latency:.1f}", file=file)
