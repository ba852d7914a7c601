# Upscales five images with a small conv net, and stops each clock before the output is fetched.
# claim: refuted host-timer-no-sync /^\w+\.png .* runtime: ([-\d.e+]+)s$/
# claim: refuted host-timer-no-sync /^------> Average runtime is (\S+) seconds/
import sys
import time

import torch
from torch import nn

fixed = "fixed" in sys.argv
layers = [nn.Conv2d(3, 64, 5, padding=2), nn.ReLU(inplace=True)]
for _ in range(4):
    layers += [nn.Conv2d(64, 64, 3, padding=1), nn.ReLU(inplace=True)]
net = nn.Sequential(*layers, nn.Conv2d(64, 12, 3, padding=1), nn.PixelShuffle(2)).cuda().eval()

names = ["harbour", "parrot", "bridge", "market", "glacier"]
runtimes = []
with torch.no_grad():
    for _ in range(2):
        net(torch.rand(1, 3, 1020, 1356, device="cuda")).mean().item()
    for name in names:
        low = torch.rand(1, 3, 1020, 1356, device="cuda")
        torch.cuda.synchronize()
        start = time.time()
        high = net(low)
        if fixed:
            torch.cuda.synchronize()
        runtimes.append(time.time() - start)
        level = high.mean().item()
        del high
        print(f"{name}.png - x2 - level: {level:.3f}; runtime: {runtimes[-1]:.5f}s")

print(f"------> Average runtime is {sum(runtimes) / len(runtimes):.6f} seconds")
