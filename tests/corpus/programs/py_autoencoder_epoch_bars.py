# Trains a dense autoencoder, reading the loss at every step, and prints a line for each epoch.
# claim: confirmed /\] - ([\d.]+)s -/
# claim: confirmed /- ([\d.]+)ms\/step/
# claim: confirmed /^Training complete in (\S+) sec/
import time

import torch
from torch import nn

torch.manual_seed(1)
EPOCHS, BATCH = 4, 2500
data = torch.rand(45000, 784, device="cuda")
model = nn.Sequential(
    nn.Linear(784, 1500),
    nn.ReLU(),
    nn.Linear(1500, 48),
    nn.Linear(48, 1500),
    nn.ReLU(),
    nn.Linear(1500, 784),
    nn.Sigmoid(),
).cuda()
optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
criterion = nn.MSELoss()


def train_step(batch):
    optimizer.zero_grad()
    loss = criterion(model(batch), batch)
    loss.backward()
    optimizer.step()
    return loss.item()


batches = data.split(BATCH)
for batch in batches[:3]:
    train_step(batch)

since = time.time()
for epoch in range(1, EPOCHS + 1):
    print(f"Epoch {epoch}/{EPOCHS}")
    tic = time.time()
    losses = [train_step(batch) for batch in batches]
    took = time.time() - tic
    n = len(losses)
    print(
        f"{n}/{n} [==========] - {took:.3f}s - {took / n * 1e3:.2f}ms/step"
        f" - loss: {sum(losses) / n:.4f}"
    )
print(f"Training complete in {time.time() - since:.2f} sec")
