# A Lightning callback times each batch without waiting, and drops the first ones from its rate.
# claim: refuted host-timer-no-sync /^step time: (\S+) ms/
# claim: refuted host-timer-no-sync /throughput: (\S+) samples\/s$/
# fix: 51
import sys
import time

import lightning as L
import torch
import torch.nn.functional as F
from lightning.pytorch.plugins.environments import LightningEnvironment
from torch import nn
from torch.utils.data import DataLoader

fixed = "fixed" in sys.argv
BATCH, WIDTH, STEPS = 8192, 3072, 11


class Regressor(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
        )

    def training_step(self, batch, batch_idx):
        x, y = batch
        return F.mse_loss(self.net(x), y)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01)


class SpeedMonitor(L.Callback):
    def __init__(self, skip):
        self.skip = skip
        self.began = 0.0
        self.times = []
        self.losses = []

    def on_train_batch_start(self, trainer, pl_module, batch, batch_idx):
        self.began = time.perf_counter()

    def on_train_batch_end(self, trainer, pl_module, outputs, batch, batch_idx):
        if fixed:
            torch.cuda.synchronize()
        self.times.append(time.perf_counter() - self.began)
        self.losses.append(outputs["loss"].item())

    def on_train_end(self, trainer, pl_module):
        steady = self.times[self.skip :]
        mean = sum(steady) / len(steady)
        print(f"final loss {self.losses[-1]:.4f}")
        print(f"step time: {mean * 1e3:.2f} ms, throughput: {BATCH / mean:.0f} samples/s")


torch.manual_seed(0)
with torch.device("cuda"):
    model = Regressor()
    data = [(torch.randn(BATCH, WIDTH), torch.randn(BATCH, WIDTH))] * STEPS

trainer = L.Trainer(
    accelerator="gpu",
    devices=1,
    max_epochs=1,
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
    enable_model_summary=False,
    plugins=[LightningEnvironment()],
    callbacks=[SpeedMonitor(skip=3)],
)
trainer.fit(model, DataLoader(data, batch_size=None, num_workers=0))
