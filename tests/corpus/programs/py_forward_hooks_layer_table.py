# Times each block of a model from forward hooks that read the clock without waiting.
# claim: refuted host-timer-no-sync /^(?:stem|expand|mix|head)\s+[\d,]+\s+(\S+)$/
# fix: 25
import sys
import time
from collections import OrderedDict, defaultdict
from functools import partial

import torch
from torch import nn

fixed = "fixed" in sys.argv
PASSES = 5
entered = {}
spent = defaultdict(float)


def before(name, module, args):
    entered[name] = time.perf_counter()


def after(name, module, args, output):
    if fixed:
        torch.cuda.synchronize()
    spent[name] += time.perf_counter() - entered[name]


def block(fan_in, fan_out):
    return nn.Sequential(nn.Linear(fan_in, fan_out), nn.SiLU())


torch.set_grad_enabled(False)
with torch.device("cuda"):
    model = nn.Sequential(
        OrderedDict(
            stem=block(2048, 4096),
            expand=block(4096, 6144),
            mix=block(6144, 3072),
            head=block(3072, 2048),
        )
    )
    x = torch.randn(8192, 2048)

for _ in range(2):
    model(x)
torch.cuda.synchronize()

for label, layer in model.named_children():
    layer.register_forward_pre_hook(partial(before, label))
    layer.register_forward_hook(partial(after, label))
for _ in range(PASSES):
    model(x)
    torch.cuda.synchronize()

print(f"{'Layer':<10}{'Params':>14}{'Time (ms)':>12}")
for label, layer in model.named_children():
    params = sum(p.numel() for p in layer.parameters())
    print(f"{label:<10}{params:>14,}{spent[label] / PASSES * 1e3:>12.4f}")
