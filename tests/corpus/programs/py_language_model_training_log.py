# Trains a tiny language model and logs each step, waiting through loss.item().
# claim: confirmed /\| dt (\S+)ms \|/
# claim: confirmed /\| tok\/s (\S+)$/
import time

import torch
from torch import nn

VOCAB, CONTEXT, BATCH, DIM = 4096, 256, 32, 1024

torch.manual_seed(1337)
model = nn.Sequential(
    nn.Embedding(VOCAB, DIM),
    nn.Linear(DIM, 2 * DIM),
    nn.GELU(),
    nn.Linear(2 * DIM, DIM),
    nn.LayerNorm(DIM),
    nn.Linear(DIM, VOCAB),
).cuda()
optimizer = torch.optim.AdamW(model.parameters(), lr=6e-4)
text = torch.randint(VOCAB, (BATCH, CONTEXT + 1), device="cuda")
x, y = text[:, :-1].contiguous(), text[:, 1:].contiguous()


def train_step():
    optimizer.zero_grad(set_to_none=True)
    loss = nn.functional.cross_entropy(model(x).view(-1, VOCAB), y.view(-1))
    loss.backward()
    optimizer.step()
    return loss.item()


for _ in range(3):
    train_step()

for step in range(1, 11):
    lr = 6e-4 * 0.9**step
    optimizer.param_groups[0]["lr"] = lr
    t0 = time.time()
    loss = train_step()
    dt = time.time() - t0
    progress = f"step {step:3d} | loss {loss:.4f} | lr {lr:.2e}"
    print(f"{progress} | dt {dt * 1000:.2f}ms | tok/s {BATCH * CONTEXT / dt:.0f}")
