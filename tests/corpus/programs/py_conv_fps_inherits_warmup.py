# Times a convolutional denoiser, and starts the clock while the warm-up is still running.
# claim: refuted host-timer-inherits-work /^(\S+) ms\/frame/
# claim: refuted host-timer-inherits-work /\((\S+) FPS\)$/
import sys
import time

import torch
from torch import nn

fixed = "fixed" in sys.argv
WARMUP, FRAMES = 20, 4

denoiser = nn.Sequential(
    nn.Conv2d(3, 128, 3, padding=1),
    nn.ReLU(inplace=True),
    nn.Conv2d(128, 128, 5, padding=2),
    nn.ReLU(inplace=True),
    nn.Conv2d(128, 3, 3, padding=1),
).cuda()
frame = torch.rand(1, 3, 720, 1280, device="cuda")
print("input:", tuple(frame.shape), "warm-up frames:", WARMUP)

with torch.inference_mode():
    for _ in range(WARMUP):
        denoiser(frame)
    if fixed:
        torch.cuda.synchronize()

    tic = time.time()
    for _ in range(FRAMES):
        denoiser(frame)
    torch.cuda.synchronize()
    per_frame = (time.time() - tic) / FRAMES

print(f"{per_frame * 1000:.1f} ms/frame ({1 / per_frame:.1f} FPS)")
