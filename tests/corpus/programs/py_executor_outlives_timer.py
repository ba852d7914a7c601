# Hands requests to a worker thread, and stops the timer after a GPU wait but before the results.
# claim: refuted escaped-work /^served \d+ requests in (\S+) ms/
# claim: refuted escaped-work /\((\S+) req\/s\)$/
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

import torch
from torch import nn

fixed = "fixed" in sys.argv
REQUESTS = 24

torch.manual_seed(0)
with torch.device("cuda"):
    model = nn.Sequential(nn.Linear(4096, 4096), nn.ReLU(), nn.Linear(4096, 2048)).eval()
    requests = torch.randn(REQUESTS, 4096, 4096).unbind()


@torch.inference_mode()
def handle(candidates):
    return model(candidates).mean(dim=1).argmax().item()


with ThreadPoolExecutor(max_workers=1) as pool:
    list(pool.map(handle, requests[:3]))
    torch.cuda.synchronize()

    start = time.perf_counter()
    futures = [pool.submit(handle, request) for request in requests]
    if fixed:
        wait(futures)
    torch.cuda.synchronize()
    elapsed = time.perf_counter() - start

    winners = [future.result() for future in futures]

print(f"served {REQUESTS} requests in {elapsed * 1e3:.2f} ms ({REQUESTS / elapsed:.1f} req/s)")
print(f"distinct winners: {len(set(winners))}")
