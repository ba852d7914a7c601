# Two threads each time their own stream but wait for the default one, into a Markdown file.
# claim: refuted host-timer-no-sync /^\| (?:small|large) \| \d+ \| (\S+) \|$/
# fix: 40
import sys
import threading
import time
from pathlib import Path

import torch
from torch import nn

fixed = "fixed" in sys.argv
BATCHES = 10

with torch.device("cuda"):
    replicas = {
        "small": nn.Sequential(nn.Linear(4096, 3072), nn.ReLU(), nn.Linear(3072, 2048)),
        "large": nn.Sequential(nn.Linear(4096, 6144), nn.ReLU(), nn.Linear(6144, 2048)),
    }
    inputs = torch.randn(4096, 4096)
torch.cuda.synchronize()

ready = threading.Barrier(len(replicas), timeout=60)
latencies = {}


def serve(name, model):
    stream = torch.cuda.Stream()
    waited_for = stream if fixed else torch.cuda.current_stream()
    with torch.no_grad(), torch.cuda.stream(stream):
        for _ in range(3):
            model(inputs)
        stream.synchronize()
        ready.wait()

        start = time.perf_counter()
        for _ in range(BATCHES):
            model(inputs)
        waited_for.synchronize()
        latencies[name] = (time.perf_counter() - start) / BATCHES


threads = [threading.Thread(target=serve, args=item) for item in replicas.items()]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
torch.cuda.synchronize()

table = ["| Replica | Batches | Latency (ms) |", "|---|---:|---:|"]
table += [f"| {name} | {BATCHES} | {latencies[name] * 1e3:.2f} |" for name in replicas]
Path("replica_latency.md").write_text("\n".join(table) + "\n")
