# Times the forward and backward passes of a gated feed-forward block in three precisions.
# claim: confirmed /^b?float\d+\s+\|\s+(\S+)/
# claim: confirmed /^b?float\d+\s+\|\s+\S+\s+\|\s+(\S+)/
import torch
from torch import nn


class Gated(nn.Module):
    def __init__(self, width, hidden):
        super().__init__()
        self.up = nn.Linear(width, 2 * hidden, bias=False)
        self.down = nn.Linear(hidden, width, bias=False)

    def forward(self, x):
        gate, value = self.up(x).chunk(2, dim=-1)
        return self.down(nn.functional.silu(gate) * value)


def measure(dtype, warmup=3, iters=8):
    block = Gated(1536, 4224).to("cuda", dtype)
    x = torch.randn(7000, 1536, device="cuda", dtype=dtype, requires_grad=True)
    grad = torch.randn_like(x)
    for _ in range(warmup):
        block(x).backward(grad)
    torch.cuda.synchronize()
    forward = backward = 0.0
    for _ in range(iters):
        a, b, c = (torch.cuda.Event(enable_timing=True) for _ in range(3))
        a.record()
        y = block(x)
        b.record()
        y.backward(grad)
        c.record()
        c.synchronize()
        forward += a.elapsed_time(b)
        backward += b.elapsed_time(c)
    return forward / iters, backward / iters


print(f"torch {torch.__version__} on {torch.cuda.get_device_name()}")
print("dtype    | fwd [ms] | bwd [ms] | vs fp32")
print("---------+----------+----------+--------")
baseline = None
for name in ("float32", "float16", "bfloat16"):
    fwd, bwd = measure(getattr(torch, name))
    baseline = baseline or fwd + bwd
    print(f"{name:<8} | {fwd:8.3f} | {bwd:8.3f} | {baseline / (fwd + bwd):6.2f}x")
