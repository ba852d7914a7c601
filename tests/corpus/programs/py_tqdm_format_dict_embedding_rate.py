# Prints a rate from tqdm's format_dict, which is read while the batches are still running.
# claim: refuted host-timer-no-sync /^Encoded \d+ passages at (\S+) passages\/s$/
# fix: 36
import sys

import torch
import torch.nn.functional as F
from torch import nn
from tqdm import tqdm

fixed = "fixed" in sys.argv
BATCH, BATCHES = 4096, 20

torch.manual_seed(0)
torch.set_grad_enabled(False)
with torch.device("cuda"):
    encoder = nn.Sequential(nn.Linear(3072, 6144), nn.GELU(), nn.Linear(6144, 2048)).eval()
    passages = torch.randn(BATCHES, BATCH, 3072)
    index = torch.empty(BATCHES, BATCH, 2048)


def encode(i):
    index[i] = F.normalize(encoder(passages[i]), dim=-1)


for i in range(3):
    encode(i)
torch.cuda.synchronize()

with tqdm(total=BATCH * BATCHES, desc="encoding", unit="passage") as bar:
    for i in range(BATCHES):
        encode(i)
        bar.update(BATCH)
    if fixed:
        torch.cuda.synchronize()
    stats = bar.format_dict

print(f"Encoded {stats['n']} passages at {stats['n'] / stats['elapsed']:,.0f} passages/s")
print(f"index checksum {index.sum().item():.2f}")
