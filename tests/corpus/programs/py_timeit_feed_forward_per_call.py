# Times a feed-forward block with timeit.timeit, around a function that does not wait.
# claim: refuted host-timer-no-sync /^feed-forward: (\S+) ms per call$/
# fix: 23
import sys
import timeit

import torch
from torch import nn

fixed = "fixed" in sys.argv
NUMBER = 20

torch.set_grad_enabled(False)
with torch.device("cuda"):
    block = nn.Sequential(nn.Linear(2048, 6144), nn.GELU(), nn.Linear(6144, 2048)).eval()
    tokens = torch.randn(8, 512, 2048)


def run():
    out = block(tokens)
    if fixed:
        torch.cuda.synchronize()
    return out


for _ in range(3):
    run()
torch.cuda.synchronize()

seconds = timeit.timeit(run, number=NUMBER)
print(f"feed-forward: {seconds / NUMBER * 1e3:.3f} ms per call")
print(f"output norm {run().norm().item():.2f}")
