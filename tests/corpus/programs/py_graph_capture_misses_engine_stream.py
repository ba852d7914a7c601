# Replays a CUDA graph whose capture missed the products, which ran on the engine's own stream.
# claim: refuted escaped-work /^graph replay: (\S+) us per batch$/
import sys
import time

import torch

fixed = "fixed" in sys.argv
WIDTH, REPLAYS = 4096, 20


class Engine:
    def __init__(self):
        self.stream = torch.cuda.Stream()
        with torch.device("cuda"):
            self.inputs = torch.randn(WIDTH, WIDTH)
            self.first = torch.randn(WIDTH, WIDTH) / 64
            self.second = torch.randn(WIDTH, WIDTH) / 64
            self.hidden = torch.zeros(WIDTH, WIDTH)
            self.logits = torch.zeros(WIDTH, WIDTH)

    def forward(self):
        with torch.cuda.stream(self.stream):
            torch.mm(self.inputs, self.first, out=self.hidden)
            self.hidden.relu_()
            torch.mm(self.hidden, self.second, out=self.logits)
        return self.logits


torch.manual_seed(0)
engine = Engine()
scores = torch.empty(WIDTH, WIDTH, device="cuda")
torch.cuda.synchronize()
with torch.cuda.stream(engine.stream):
    for _ in range(3):
        torch.sigmoid(engine.forward(), out=scores)
torch.cuda.synchronize()

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph, stream=engine.stream if fixed else None):
    torch.sigmoid(engine.forward(), out=scores)

for _ in range(3):
    graph.replay()
torch.cuda.synchronize()

start = time.perf_counter()
for _ in range(REPLAYS):
    graph.replay()
torch.cuda.synchronize()
elapsed = time.perf_counter() - start

print(f"graph replay: {elapsed / REPLAYS * 1e6:.1f} us per batch")
print(f"mean score {scores.mean().item():.4f}")
