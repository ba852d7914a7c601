# Times a Triton RMS norm with do_bench, and prints its mean, quantiles and bandwidth.
# claim: confirmed /^mean: (\S+) ms/
# claim: confirmed /^mean: .*\((\S+) GB\/s\)$/
# claim: confirmed /^p20 (\S+) ms/
# claim: confirmed /\bp50 (\S+) ms/
# claim: confirmed /\bp80 (\S+) ms$/
import torch
import triton
import triton.language as tl
import triton.testing

ROWS, WIDTH = 1 << 18, 4096


@triton.jit
def rms_norm(source, gain, destination, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)
    offsets = tl.program_id(0).to(tl.int64) * WIDTH + columns
    x = tl.load(source + offsets)
    scale = 1.0 / tl.sqrt(tl.sum(x * x, axis=0) / WIDTH + 1e-6)
    tl.store(destination + offsets, x * scale * tl.load(gain + columns))


x = torch.randn(ROWS, WIDTH, device="cuda")
gain = torch.ones(WIDTH, device="cuda")
y = torch.empty_like(x)


def normalize():
    rms_norm[(ROWS,)](x, gain, y, WIDTH=WIDTH, num_warps=8)


mean = triton.testing.do_bench(normalize, warmup=10, rep=60)
p50, p20, p80 = triton.testing.do_bench(normalize, warmup=10, rep=60, quantiles=[0.5, 0.2, 0.8])
print(f"rms_norm {ROWS}x{WIDTH}")
print(f"mean: {mean:.4f} ms ({2 * x.nbytes / mean / 1e6:.0f} GB/s)")
print(f"p20 {p20:.4f} ms | p50 {p50:.4f} ms | p80 {p80:.4f} ms")
