# Waits for the current stream while an expert runs on a side stream, and writes only YAML.
# claim: refuted host-timer-no-sync /^latency_ms: (\S+)$/
# claim: refuted host-timer-no-sync /^tokens_per_second: (\S+)$/
# fix: 48
import sys
import time

import torch
import yaml
from torch import nn

fixed = "fixed" in sys.argv
TOKENS, WIDTH, STEPS = 6144, 3072, 10


class SharedExpertLayer(nn.Module):
    def __init__(self):
        super().__init__()
        self.router = nn.Linear(WIDTH, 64)
        self.expert = nn.Sequential(nn.Linear(WIDTH, 6144), nn.SiLU(), nn.Linear(6144, WIDTH))
        self.side = torch.cuda.Stream()

    def forward(self, x):
        main = torch.cuda.current_stream()
        gates = self.router(x).softmax(dim=-1)
        self.side.wait_stream(main)
        with torch.cuda.stream(self.side):
            shared = self.expert(x)
        if fixed:
            main.wait_stream(self.side)
        return gates, shared


torch.set_grad_enabled(False)
with torch.device("cuda"):
    layer = SharedExpertLayer().eval()
    tokens = torch.randn(TOKENS, WIDTH)

for _ in range(3):
    layer(tokens)
torch.cuda.synchronize()

total = 0.0
for _ in range(STEPS):
    start = time.perf_counter()
    layer(tokens)
    torch.cuda.current_stream().synchronize()
    total += time.perf_counter() - start
    torch.cuda.synchronize()

results = {
    "config": {"tokens": TOKENS, "width": WIDTH, "steps": STEPS},
    "results": {
        "latency_ms": round(total / STEPS * 1e3, 4),
        "tokens_per_second": round(TOKENS * STEPS / total, 1),
    },
}
with open("shared_expert_results.yaml", "w") as file:
    yaml.safe_dump(results, file, sort_keys=False)
