# Fits a logistic regression, and prints the time of the whole run with its set-up.
# claim: confirmed /^Total run time: (\S+) seconds$/
import time

import torch
from torch import nn

run_started = time.time()

torch.manual_seed(7)
points = torch.randn(200_000, 256, device="cuda")
labels = (points @ torch.randn(256, 1, device="cuda") > 0).float()
model = nn.Linear(256, 1).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.5, momentum=0.9)

for epoch in range(1, 61):
    optimizer.zero_grad()
    loss = nn.functional.binary_cross_entropy_with_logits(model(points), labels)
    loss.backward()
    optimizer.step()
    if epoch % 20 == 0:
        print(f"Epoch [{epoch}/60], Loss: {loss.item():.4f}")

with torch.no_grad():
    accuracy = ((model(points) > 0).float() == labels).float().mean().item()
print(f"Accuracy: {100 * accuracy:.2f}%")
print("Total run time:", time.time() - run_started, "seconds")
