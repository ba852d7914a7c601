# A decorator waits before each call but not after it, and its means go only to a JSON file.
# claim: refuted host-timer-no-sync /^"embed_mean_ms": ([-+.e\d]+),?$/
# claim: confirmed /^"contrastive_loss_mean_ms": ([-+.e\d]+),?$/
# fix: 29
import functools
import json
import statistics
import sys
import time
from collections import defaultdict

import torch
import torch.nn.functional as F
from torch import nn

fixed = "fixed" in sys.argv
STEPS = 8
durations = defaultdict(list)


def profiled(fn):
    @functools.wraps(fn)
    def wrapper(*args):
        torch.cuda.synchronize()
        began = time.perf_counter_ns()
        result = fn(*args)
        if fixed:
            torch.cuda.synchronize()
        durations[fn.__name__].append((time.perf_counter_ns() - began) / 1e6)
        return result

    return wrapper


@profiled
def embed(model, views):
    return F.normalize(model(views), dim=-1)


@profiled
def contrastive_loss(embeddings, labels):
    left, right = embeddings
    return F.cross_entropy(left @ right.T / 0.07, labels).item()


torch.manual_seed(0)
torch.set_grad_enabled(False)
with torch.device("cuda"):
    projector = nn.Sequential(nn.Linear(4096, 4096), nn.ReLU(), nn.Linear(4096, 2048))
    pairs = torch.randn(2, 6144, 4096)
    targets = torch.arange(6144)

for _ in range(3):
    contrastive_loss(embed(projector, pairs), targets)
durations.clear()

losses = [contrastive_loss(embed(projector, pairs), targets) for _ in range(STEPS)]

report = {"steps": STEPS, "loss": round(statistics.mean(losses), 4)}
for name, values in durations.items():
    report[f"{name}_mean_ms"] = statistics.mean(values)
with open("contrastive_profile.json", "w") as file:
    json.dump(report, file, indent=2)
    file.write("\n")
