# Compares the time to enqueue attention calls with the time until they are done, and says which.
# claim: confirmed /^enqueue time per call: (\S+) us$/
# claim: confirmed /^end-to-end per call: (\S+) us$/
import time

import torch
from torch.nn.functional import scaled_dot_product_attention

CALLS = 25
q, k, v = (torch.randn(4, 16, 4096, 128, device="cuda", dtype=torch.float16) for _ in range(3))

for _ in range(5):
    scaled_dot_product_attention(q, k, v, is_causal=True)
torch.cuda.synchronize()

begin = time.perf_counter_ns()
for _ in range(CALLS):
    scaled_dot_product_attention(q, k, v, is_causal=True)
queued = time.perf_counter_ns()
torch.cuda.synchronize()
done = time.perf_counter_ns()

print("b=4 h=16 s=4096 d=128 causal=True")
print(f"enqueue time per call: {(queued - begin) / CALLS / 1000:.1f} us")
print(f"end-to-end per call: {(done - begin) / CALLS / 1000:.1f} us")
