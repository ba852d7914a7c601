# A home-made runner's timer hook does not wait, and its logger hook writes only JSON Lines.
# claim: refuted host-timer-no-sync /"iter_time": ([-+.e\d]+)/
# fix: 63
import json
import sys
import time

import torch
import torch.nn.functional as F
from torch import nn

fixed = "fixed" in sys.argv


class Hook:
    def before_iter(self, runner):
        pass

    def after_iter(self, runner):
        pass


class IterTimerHook(Hook):
    def before_iter(self, runner):
        self.began = time.time()

    def after_iter(self, runner):
        if fixed:
            torch.cuda.synchronize()
        runner.scalars["iter_time"] = round(time.time() - self.began, 5)


class JsonLoggerHook(Hook):
    def __init__(self, file):
        self.file = file

    def after_iter(self, runner):
        record = {"iter": runner.iter, "loss": round(runner.loss.item(), 4), **runner.scalars}
        self.file.write(json.dumps(record) + "\n")


class Runner:
    def __init__(self, model, lr):
        self.model, self.lr = model, lr
        self.iter, self.loss, self.scalars = 0, None, {}

    def step(self, x, y):
        self.model.zero_grad()
        loss = F.cross_entropy(self.model(x), y)
        loss.backward()
        with torch.no_grad():
            for p in self.model.parameters():
                p.sub_(p.grad, alpha=self.lr)
        self.loss = loss.detach()

    def train(self, batch, iters, hooks=()):
        for _ in range(iters):
            self.iter += 1
            for hook in hooks:
                hook.before_iter(self)
            self.step(*batch)
            for hook in hooks:
                hook.after_iter(self)


torch.manual_seed(0)
with torch.device("cuda"):
    net = nn.Sequential(nn.Linear(4096, 6144), nn.ReLU(), nn.Linear(6144, 2048))
    samples = torch.randn(8192, 4096), torch.randint(2048, (8192,))

job = Runner(net, lr=0.1)
job.train(samples, iters=3)
print(f"loss before logging begins: {job.loss.item():.4f}")
with open("runner_scalars.jsonl", "w") as log:
    job.train(samples, iters=6, hooks=[IterTimerHook(), JsonLoggerHook(log)])
