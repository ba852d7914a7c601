# Times a search while the gallery is still being embedded, and writes only a plain text report.
# claim: refuted host-timer-inherits-work /^Search time\s+: (\S+) seconds$/
# claim: refuted host-timer-inherits-work /^Throughput\s+: (\S+) QPS$/
# fix: 38
import sys
import time
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn

fixed = "fixed" in sys.argv
GALLERY, QUERIES, TOP = 32768, 2048, 10

torch.manual_seed(0)
torch.set_grad_enabled(False)
with torch.device("cuda"):
    tower = nn.Sequential(nn.Linear(4096, 6144), nn.ReLU(), nn.Linear(6144, 2048)).eval()
    photos = torch.randn(GALLERY, 4096)
    queries = F.normalize(torch.randn(QUERIES, 2048), dim=1)


def embed_gallery():
    return F.normalize(tower(photos), dim=1)


def search(gallery):
    return (queries @ gallery.T).topk(TOP, dim=1).values.cpu()


for _ in range(2):
    search(embed_gallery())

embeddings = embed_gallery()
if fixed:
    torch.cuda.synchronize()
t0 = time.time()
similarities = search(embeddings)
search_time = time.time() - t0

lines = [
    "Retrieval report",
    "================",
    f"Gallery size    : {GALLERY}",
    f"Queries         : {QUERIES}",
    f"Best similarity : {similarities.max().item():.4f}",
    f"Search time     : {search_time:.6f} seconds",
    f"Throughput      : {QUERIES / search_time:.2f} QPS",
]
Path("retrieval_report.txt").write_text("\n".join(lines) + "\n")
