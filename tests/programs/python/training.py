"""An ordinary, correct PyTorch program: a DataLoader with workers, logging, tqdm and timers."""

import logging
import time

import torch
from torch.utils.data import DataLoader, TensorDataset
from tqdm import tqdm

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
torch.manual_seed(0)
torch.backends.cudnn.deterministic = True
data = TensorDataset(torch.randn(2048, 3, 32, 32), torch.randint(10, (2048,)))
loader = DataLoader(data, batch_size=64, shuffle=True, num_workers=4, pin_memory=True)
model = torch.nn.Sequential(
    torch.nn.Conv2d(3, 64, 3), torch.nn.ReLU(), torch.nn.Flatten(), torch.nn.Linear(57600, 10)
).cuda()
optimizer = torch.optim.Adam(model.parameters())

for epoch in range(3):
    started = time.time()
    total = 0.0
    for step, (inputs, labels) in enumerate(tqdm(loader)):
        optimizer.zero_grad()
        outputs = model(inputs.cuda(non_blocking=True))
        loss = torch.nn.functional.cross_entropy(outputs, labels.cuda(non_blocking=True))
        loss.backward()
        optimizer.step()
        total += loss.item()
        if step % 10 == 0:
            logging.info("step %d loss %.4f", step, loss.item())
    logging.info("epoch %d took %.3f s", epoch, time.time() - started)
    print(f"loss {total:.6f}")
