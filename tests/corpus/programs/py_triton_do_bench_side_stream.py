# Times a Triton kernel with do_bench, whose events are not on the stream that runs it.
# claim: refuted wrong-stream /^logistic map: (\S+) ms$/
import sys

import torch
import triton
import triton.language as tl
import triton.testing

fixed = "fixed" in sys.argv
N, BLOCK, STEPS = 1 << 24, 1024, 3000


@triton.jit
def logistic_map(seeds, out, steps, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(seeds + offsets)
    for _ in range(steps):
        x = 3.7 * x * (1.0 - x)
    tl.store(out + offsets, x)


seeds = torch.rand(N, device="cuda")
out = torch.empty_like(seeds)
worker = torch.cuda.Stream()
torch.cuda.synchronize()


def iterate():
    with torch.cuda.stream(worker):
        logistic_map[(N // BLOCK,)](seeds, out, STEPS, BLOCK=BLOCK)


iterate()
torch.cuda.synchronize()

with torch.cuda.stream(worker if fixed else torch.cuda.default_stream()):
    ms = triton.testing.do_bench(iterate, warmup=2, rep=15)
torch.cuda.synchronize()
print(f"{N} seeds, {STEPS} steps")
print(f"logistic map: {ms:.4f} ms")
