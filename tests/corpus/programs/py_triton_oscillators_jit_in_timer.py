# Prints the time and rate of a Triton integrator, with its compilation inside the timer.
# claim: doubtful cold-start /^integrate: (\S+) ms\/call/
# claim: doubtful cold-start /^integrate: .*, (\S+) calls\/s$/
import sys
import time

import torch
import triton
import triton.language as tl

fixed = "fixed" in sys.argv
N, BLOCK, STEPS, CALLS = 1 << 24, 512, 4000, 10


@triton.jit
def leapfrog(positions, velocities, steps, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(positions + offsets)
    v = tl.load(velocities + offsets)
    for _ in range(steps):
        v = v - 0.01 * x
        x = x + 0.01 * v
    tl.store(positions + offsets, x)
    tl.store(velocities + offsets, v)


def integrate():
    leapfrog[(N // BLOCK,)](positions, velocities, STEPS, BLOCK=BLOCK)


positions = torch.randn(N, device="cuda")
velocities = torch.zeros_like(positions)
if fixed:
    integrate()
    integrate()
torch.cuda.synchronize()

start = time.perf_counter()
for _ in range(CALLS):
    integrate()
torch.cuda.synchronize()
elapsed = time.perf_counter() - start

print(f"integrate: {elapsed / CALLS * 1e3:.1f} ms/call, {CALLS / elapsed:.0f} calls/s")
