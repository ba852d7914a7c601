# A contextmanager records its events on the default stream while the model runs on another.
# claim: refuted wrong-stream /^\[(?:encoder|decoder)\] (\S+)ms$/
import sys
from contextlib import contextmanager

import torch
from torch import nn

fixed = "fixed" in sys.argv


@contextmanager
def cuda_timer(name, stream=None):
    start = torch.cuda.Event(enable_timing=True)
    end = torch.cuda.Event(enable_timing=True)
    start.record(stream)
    yield
    end.record(stream)
    torch.cuda.synchronize()
    print(f"[{name}] {start.elapsed_time(end):.2f}ms")


torch.set_grad_enabled(False)
with torch.device("cuda"):
    encoder = nn.Sequential(nn.Linear(4096, 4096), nn.ReLU(), nn.Linear(4096, 2048))
    decoder = nn.Sequential(nn.Linear(2048, 6144), nn.ReLU(), nn.Linear(6144, 4096))
    frames = torch.randn(8192, 4096)

compute = torch.cuda.Stream()
compute.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(compute):
    for _ in range(3):
        codes = encoder(frames)
        restored = decoder(codes)
torch.cuda.synchronize()

timed_stream = compute if fixed else None
with cuda_timer("encoder", timed_stream), torch.cuda.stream(compute):
    codes = encoder(frames)
with cuda_timer("decoder", timed_stream), torch.cuda.stream(compute):
    restored = decoder(codes)
print(f"reconstruction error {(restored - frames).square().mean().item():.4f}")
