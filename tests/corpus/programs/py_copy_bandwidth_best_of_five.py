# Prints the best of five bandwidths for pinned and device copies, each under its label.
# claim: confirmed /^(\S+) GB\/s$/
import time

import torch

SIZE = 256 * 1024 * 1024
pinned = torch.zeros(SIZE, dtype=torch.uint8).pin_memory()
first = torch.zeros(SIZE, dtype=torch.uint8, device="cuda")
second = torch.zeros_like(first)


def bandwidth(destination, source, copies):
    destination.copy_(source, non_blocking=True)
    best = float("inf")
    for _ in range(5):
        torch.cuda.synchronize()
        t0 = time.perf_counter()
        for _ in range(copies):
            destination.copy_(source, non_blocking=True)
        torch.cuda.synchronize()
        best = min(best, time.perf_counter() - t0)
    return copies * SIZE / best / 1e9


print(f"Buffer: {SIZE >> 20} MiB")
print("Host to device:")
print(f"    {bandwidth(first, pinned, 1):.2f} GB/s")
print("Device to host:")
print(f"    {bandwidth(pinned, first, 1):.2f} GB/s")
print("Device to device:")
print(f"    {bandwidth(second, first, 16):.2f} GB/s")
