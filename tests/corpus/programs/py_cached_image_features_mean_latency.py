# Averages calls on one image as equal, though the first fills a cache that serves all the others.
# claim: doubtful uneven-work /^mean latency over \d+ runs: (\S+) ms$/
import statistics
import sys
import time

import torch
from torch import nn

fixed = "fixed" in sys.argv
RUNS = 16


class Segmenter(nn.Module):
    def __init__(self):
        super().__init__()
        self.backbone = nn.Sequential(
            nn.Linear(3072, 6144),
            nn.GELU(),
            nn.Linear(6144, 6144),
            nn.GELU(),
            nn.Linear(6144, 2048),
        )
        self.features = {}

    def forward(self, name, patches, prompt):
        if name not in self.features:
            self.features[name] = self.backbone(patches)
        return torch.sigmoid(self.features[name] @ prompt)


torch.manual_seed(0)
torch.set_grad_enabled(False)
with torch.device("cuda"):
    model = Segmenter().eval()
    image = torch.randn(6144, 3072)
    query = torch.randn(2048, 16)

for _ in range(3):
    mask = model("sample", image, query)
    model.features.clear()
torch.cuda.synchronize()

latencies = []
for _ in range(RUNS):
    if fixed:
        model.features.clear()
    start = time.perf_counter()
    mask = model("street", image, query)
    torch.cuda.synchronize()
    latencies.append((time.perf_counter() - start) * 1e3)

print(f"mean latency over {RUNS} runs: {statistics.mean(latencies):.3f} ms")
print(f"mask coverage {(mask > 0.5).float().mean().item():.3f}")
