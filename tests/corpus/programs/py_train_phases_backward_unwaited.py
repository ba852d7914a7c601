# Splits a training step into phases, and waits after the forward pass but not after the backward.
# claim: confirmed /^forward\s+(\S+) ms$/
# claim: refuted host-timer-no-sync /^backward\s+(\S+) ms$/
# claim: confirmed /^whole step\s+(\S+) ms$/
import sys
from time import perf_counter

import torch
from torch import nn

fixed = "fixed" in sys.argv
STEPS = 8

torch.manual_seed(0)
net = nn.Sequential(nn.Linear(4096, 4096), nn.Tanh(), nn.Linear(4096, 4096)).cuda()
criterion = nn.MSELoss()
inputs = torch.randn(8192, 4096, device="cuda")
targets = torch.randn(8192, 4096, device="cuda")

for _ in range(3):
    net.zero_grad()
    loss = criterion(net(inputs), targets)
    loss.backward()
torch.cuda.synchronize()

spent = {"forward": 0.0, "backward": 0.0, "whole step": 0.0}
for _ in range(STEPS):
    net.zero_grad()
    t0 = perf_counter()
    loss = criterion(net(inputs), targets)
    torch.cuda.synchronize()
    t1 = perf_counter()
    loss.backward()
    if fixed:
        torch.cuda.synchronize()
    t2 = perf_counter()
    torch.cuda.synchronize()
    t3 = perf_counter()
    spent["forward"] += t1 - t0
    spent["backward"] += t2 - t1
    spent["whole step"] += t3 - t0

print(f"Averages over {STEPS} steps (loss {loss.item():.4f})")
for phase, seconds in spent.items():
    print(f"  {phase:<12}{seconds / STEPS * 1000:8.2f} ms")
