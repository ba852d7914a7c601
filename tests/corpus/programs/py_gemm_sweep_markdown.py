# Sweeps matrix products over sizes and types with CUDA events, and prints a Markdown table.
# claim: confirmed /^\| \w+ \| \d+ \| (\S+) \| \S+ \|$/
# claim: confirmed /^\| \w+ \| \d+ \| \S+ \| (\S+) \|$/
import torch

ITERATIONS = 10


def gemm_ms(n, dtype):
    a = torch.randn(n, n, device="cuda", dtype=dtype)
    b = torch.randn_like(a)
    c = torch.empty_like(a)
    for _ in range(3):
        torch.matmul(a, b, out=c)
    torch.cuda.synchronize()
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(ITERATIONS):
        torch.matmul(a, b, out=c)
    stop.record()
    stop.synchronize()
    return start.elapsed_time(stop) / ITERATIONS


print(f"### GEMM on {torch.cuda.get_device_name()}\n")
print("| dtype | N | Time (ms) | TFLOP/s |")
print("|---|---:|---:|---:|")
for name in ("float32", "bfloat16"):
    for n in (3072, 4096, 6144):
        ms = gemm_ms(n, getattr(torch, name))
        print(f"| {name} | {n} | {ms:.4f} | {2 * n**3 / ms / 1e9:.1f} |")
