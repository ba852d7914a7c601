# Reports the latency distribution of a small image classifier, with the first requests dropped.
# claim: confirmed /^latency: (\S+) /
# claim: confirmed /^p50=([\d.]+)ms/
# claim: confirmed / p95=([\d.]+)ms/
# claim: confirmed / p99=([\d.]+)ms/
# claim: confirmed /^throughput: (\S+) img\/s$/
import statistics
import time

import torch
from torch import nn

BATCH, REQUESTS, DROPPED = 32, 70, 10


def block(inputs, outputs):
    conv = nn.Conv2d(inputs, outputs, 3, stride=2, padding=1, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


body = [block(3, 64), block(64, 128), block(128, 256), block(256, 512)]
model = nn.Sequential(*body, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000))
model = model.to("cuda").eval()
images = torch.rand(BATCH, 3, 224, 224, device="cuda")
torch.cuda.synchronize()

samples = []
with torch.inference_mode():
    for _ in range(REQUESTS):
        t = time.perf_counter()
        labels = model(images).argmax(1).cpu()
        samples.append((time.perf_counter() - t) * 1000)

kept = sorted(samples[DROPPED:])
mean = statistics.mean(kept)
p50, p95, p99 = (kept[int(q * len(kept))] for q in (0.5, 0.95, 0.99))
print(f"batch={len(labels)} requests={len(kept)} latency_budget=50ms")
print(f"latency: {mean:.3f} ± {statistics.stdev(kept):.3f} ms")
print(f"p50={p50:.2f}ms p95={p95:.2f}ms p99={p99:.2f}ms")
print(f"throughput: {BATCH * 1000 / mean:.0f} img/s")
