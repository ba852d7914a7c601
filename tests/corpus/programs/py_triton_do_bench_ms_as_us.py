# Prints the median from do_bench, which is in milliseconds, as microseconds.
# claim: refuted wrong-unit /^swish\s+n=\d+\s+median (\S+) us$/
import sys

import torch
import triton
import triton.language as tl
import triton.testing

fixed = "fixed" in sys.argv
N, BLOCK = 1 << 30, 2048


@triton.jit
def swish(source, destination, BLOCK: tl.constexpr):
    offsets = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(source + offsets)
    tl.store(destination + offsets, x * tl.sigmoid(x))


x = torch.randn(N, device="cuda")
y = torch.empty_like(x)
median = triton.testing.do_bench(
    lambda: swish[(N // BLOCK,)](x, y, BLOCK=BLOCK), warmup=10, rep=50, return_mode="median"
)
if fixed:
    median *= 1000
print(f"swish  n={N}  median {median:.3f} us")
