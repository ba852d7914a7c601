# Encodes utterances of three lengths, timed by a context manager that waits at both ends.
# claim: confirmed /inference=([\d.]+)ms/
# claim: confirmed /speed=(\d+) frames\/s/
import logging
import time
from contextlib import contextmanager

import torch
from torch import nn

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
log = logging.getLogger("asr")


@contextmanager
def stopwatch(into):
    torch.cuda.synchronize()
    started = time.monotonic()
    yield
    torch.cuda.synchronize()
    into.append(time.monotonic() - started)


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.front = nn.Linear(80, 512)
        block = nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
        self.blocks = nn.TransformerEncoder(block, 6, enable_nested_tensor=False)
        self.letters = nn.Linear(512, 29)

    def forward(self, mel):
        return self.letters(self.blocks(self.front(mel))).argmax(-1)


encoder = Encoder().cuda().eval()
log.info("window 25 ms, hop 10 ms, batch of 6")
with torch.no_grad():
    for frames in (437, 912, 1486):
        mel = torch.randn(6, frames, 80, device="cuda")
        encoder(mel)
        encoder(mel)
        laps = []
        for _ in range(5):
            with stopwatch(laps):
                encoder(mel)
        mid = sorted(laps)[2]
        speed = 6 * frames / mid
        log.info("audio=%.2fs inference=%.2fms speed=%d frames/s", frames / 100, mid * 1e3, speed)
