# Writes a JSON line for each with-block around a Triton kernel, and ends it without a wait.
# claim: refuted host-timer-no-sync /"duration_ms": ([^,}]+)/
# fix: 27
import json
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import torch
import triton
import triton.language as tl

fixed = "fixed" in sys.argv
CELLS, BLOCK = 1 << 24, 1024
STAGES = {"coarse": 2048, "medium": 4096, "fine": 8192}
records = []


@contextmanager
def span(name):
    torch.cuda.synchronize()
    start = time.perf_counter_ns()
    yield
    if fixed:
        torch.cuda.synchronize()
    stop = time.perf_counter_ns()
    records.append({"stage": name, "duration_ms": (stop - start) / 1e6})


@triton.jit
def react(field, steps, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    u = tl.load(field + offsets)
    for _ in range(steps):
        u = u + 0.001 * u * (1.0 - u * u)
    tl.store(field + offsets, u)


field = torch.randn(CELLS, device="cuda")
for steps in STAGES.values():
    react[(CELLS // BLOCK,)](field, steps, BLOCK=BLOCK)

for name, steps in STAGES.items():
    with span(name):
        react[(CELLS // BLOCK,)](field, steps, BLOCK=BLOCK)
torch.cuda.synchronize()

Path("reaction_spans.jsonl").write_text("".join(json.dumps(row) + "\n" for row in records))
print(f"wrote {len(records)} records to reaction_spans.jsonl")
