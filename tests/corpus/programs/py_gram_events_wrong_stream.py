# Computes Gram matrices on a side stream, and records the events on the default one.
# claim: refuted wrong-stream /"time_ms": ([-\d.e+]+)/
import json
import sys

import torch

fixed = "fixed" in sys.argv
ROWS, COLUMNS, REPEATS = 8192, 4096, 5

features = torch.randn(ROWS, COLUMNS, device="cuda")
gram = torch.empty(COLUMNS, COLUMNS, device="cuda")
side = torch.cuda.Stream()
torch.cuda.synchronize()


def compute():
    with torch.cuda.stream(side):
        for _ in range(REPEATS):
            torch.mm(features.T, features, out=gram)


compute()
torch.cuda.synchronize()

timed_stream = side if fixed else torch.cuda.current_stream()
begin = torch.cuda.Event(enable_timing=True)
end = torch.cuda.Event(enable_timing=True)
begin.record(timed_stream)
compute()
end.record(timed_stream)
torch.cuda.synchronize()

result = {"op": "gram", "rows": ROWS, "repeats": REPEATS, "time_ms": begin.elapsed_time(end)}
print(json.dumps(result))
