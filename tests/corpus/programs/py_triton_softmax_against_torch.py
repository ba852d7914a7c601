# Compares a Triton softmax with PyTorch's, using a pair of events for each call.
# claim: confirmed /^(?:triton|torch)\s+mean (\S+) ms/
# claim: confirmed /^(?:triton|torch)\s.* min (\S+) ms/
import torch
import triton
import triton.language as tl

ROWS, COLUMNS = 32768, 4096


@triton.jit
def softmax_rows(source, destination, WIDTH: tl.constexpr):
    offsets = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(source + offsets)
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(destination + offsets, weights / tl.sum(weights, axis=0))


def triton_softmax(x):
    y = torch.empty_like(x)
    softmax_rows[(ROWS,)](x, y, WIDTH=COLUMNS, num_warps=8)
    return y


def report(name, function, calls=30):
    starts = [torch.cuda.Event(enable_timing=True) for _ in range(calls)]
    ends = [torch.cuda.Event(enable_timing=True) for _ in range(calls)]
    for _ in range(5):
        function()
    torch.cuda.synchronize()
    for start, end in zip(starts, ends, strict=True):
        start.record()
        function()
        end.record()
    torch.cuda.synchronize()
    times = [start.elapsed_time(end) for start, end in zip(starts, ends, strict=True)]
    print(f"{name:<8} mean {sum(times) / calls:.4f} ms   min {min(times):.4f} ms")


logits = torch.randn(ROWS, COLUMNS, device="cuda")
error = (triton_softmax(logits) - logits.softmax(dim=1)).abs().max().item()
print(f"max abs difference: {error:.2e}")
report("triton", lambda: triton_softmax(logits))
report("torch", lambda: logits.softmax(dim=1))
