# Samples from a toy diffusion model, timed by a decorator that does not wait for the GPU.
# claim: refuted host-timer-no-sync /^sample\(steps=\d+\) took (\S+) ms/
# claim: refuted host-timer-no-sync /\| (\S+) it\/s$/
import functools
import sys
from timeit import default_timer

import torch
from torch import nn

fixed = "fixed" in sys.argv


def timed(fn):
    @functools.wraps(fn)
    def wrapper(*args, steps):
        begin = default_timer()
        result = fn(*args, steps=steps)
        if fixed:
            torch.cuda.synchronize()
        took = default_timer() - begin
        print(f"{fn.__name__}(steps={steps}) took {took * 1000:.1f} ms | {steps / took:.2f} it/s")
        return result

    return wrapper


@torch.inference_mode()
def sample(model, x, steps):
    for _ in range(steps):
        x = x - model(x) / steps
    return x


denoiser = nn.Sequential(
    nn.Linear(784, 3072), nn.SiLU(), nn.Linear(3072, 3072), nn.SiLU(), nn.Linear(3072, 784)
).to("cuda")
noise = torch.randn(6000, 784, device="cuda")
print(f"denoiser: {sum(p.numel() for p in denoiser.parameters()) / 1e6:.2f}M parameters")
sample(denoiser, noise, steps=3).std().item()

for n in (8, 15, 25):
    images = timed(sample)(denoiser, noise, steps=n)
    print(f"  pixel std {images.std().item():.4f}")
