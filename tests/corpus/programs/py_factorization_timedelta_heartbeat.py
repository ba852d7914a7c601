# Prints a factorization's duration as a timedelta without waiting, beside a heartbeat thread.
# claim: refuted host-timer-no-sync /^Training time (\S+)$/
# fix: 49
import datetime
import sys
import threading
import time

import torch

fixed = "fixed" in sys.argv
SIZE, RANK, UPDATES = 6144, 2048, 15


class Heartbeat(threading.Thread):
    def __init__(self):
        super().__init__(daemon=True)
        self.finished = threading.Event()
        self.last_seen = time.time()
        self.peak_bytes = 0

    def run(self):
        while not self.finished.wait(0.02):
            self.last_seen = time.time()
            self.peak_bytes = max(self.peak_bytes, torch.cuda.memory_allocated())


def update(v, w, h):
    h *= (w.T @ v) / (w.T @ w @ h + 1e-9)
    w *= (v @ h.T) / (w @ (h @ h.T) + 1e-9)


torch.manual_seed(0)
ratings = torch.rand(SIZE, SIZE, device="cuda")
users = torch.rand(SIZE, RANK, device="cuda")
items = torch.rand(RANK, SIZE, device="cuda")

heartbeat = Heartbeat()
heartbeat.start()
for _ in range(2):
    update(ratings, users, items)
torch.cuda.synchronize()

start_time = time.time()
for _ in range(UPDATES):
    update(ratings, users, items)
if fixed:
    torch.cuda.synchronize()
elapsed = time.time() - start_time
print(f"Training time {datetime.timedelta(seconds=elapsed)}")

print(f"RMSE {(ratings - users @ items).square().mean().sqrt().item():.4f}")
heartbeat.finished.set()
heartbeat.join()
