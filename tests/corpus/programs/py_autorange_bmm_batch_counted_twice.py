# Times a batched product rightly with Timer.autorange, and counts the batch twice in its FLOPs.
# claim: confirmed /^time per call: (\S+) ms$/
# claim: refuted impossible-rate /^achieved: (\S+) TFLOP\/s$/
import sys
import timeit

import torch

fixed = "fixed" in sys.argv
BATCH, M, K, N = 48, 3072, 3072, 3072

a = torch.randn(BATCH, M, K, device="cuda", dtype=torch.bfloat16)
b = torch.randn(BATCH, K, N, device="cuda", dtype=torch.bfloat16)
c = torch.empty(BATCH, M, N, device="cuda", dtype=torch.bfloat16)


def product():
    torch.bmm(a, b, out=c)
    torch.cuda.synchronize()


for _ in range(3):
    product()

calls, total = timeit.Timer(product).autorange()
seconds = total / calls
outputs_per_matrix = M * N if fixed else c.numel()
flops = BATCH * outputs_per_matrix * 2 * K

print(f"bmm {tuple(a.shape)} x {tuple(b.shape)}, bfloat16")
print(f"time per call: {seconds * 1e3:.3f} ms")
print(f"achieved: {flops / seconds / 1e12:.1f} TFLOP/s")
