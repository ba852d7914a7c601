# Averages the latency of a transformer encoder over ten calls, the cold first one among them.
# claim: doubtful cold-start /^Average latency: (\S+) ms$/
import sys
import time

import torch
from torch import nn

fixed = "fixed" in sys.argv

layer = nn.TransformerEncoderLayer(d_model=512, nhead=8, dim_feedforward=2048, batch_first=True)
encoder = nn.TransformerEncoder(layer, num_layers=2).cuda().eval()
tokens = torch.randn(16, 128, 512).cuda()

latencies = []
with torch.no_grad():
    if fixed:
        for _ in range(3):
            hidden = encoder(tokens)
    for _ in range(10):
        torch.cuda.synchronize()
        started = time.perf_counter()
        hidden = encoder(tokens)
        torch.cuda.synchronize()
        latencies.append(time.perf_counter() - started)

print("Output shape:", list(hidden.shape))
print(f"Average latency: {1000 * sum(latencies) / len(latencies):.2f} ms")
