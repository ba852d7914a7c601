"""Times a product before, between and after two uses of the profiler that the argument names."""

import collections
import contextlib
import gzip
import json
import os
import pathlib
import sys
import tempfile
import time


@contextlib.contextmanager
def torch_profiler():
    activities = [torch.profiler.ProfilerActivity.CPU, torch.profiler.ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=activities) as profile:
        yield
    names = collections.Counter(event.name for event in profile.events())
    print(sorted(item for item in names.items() if "Buffer Request" not in item[0]))


@contextlib.contextmanager
def proton_profiler():
    from triton import profiler

    with tempfile.TemporaryDirectory() as folder:
        profiler.start(f"{folder}/profile")
        yield
        profiler.finalize()
        tree = json.loads(pathlib.Path(folder, "profile.hatchet").read_text())
    print([(child["frame"]["name"], child["metrics"]["count"]) for child in tree[0]["children"]])


@contextlib.contextmanager
def jax_profiler():
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            yield
        path = next(pathlib.Path(folder).rglob("*.trace.json.gz"))
        events = json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
    print([event["name"] for event in events if "kernel_details" in event.get("args", {})])


if sys.argv[1] == "jax":
    # Autotuning picks kernels by timing them, so two runs could name different ones.
    os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0"
    import jax

    matrix = jax.numpy.ones((8192, 8192))
else:
    import torch

    matrix = torch.ones(8192, 8192, device="cuda")


def multiply():
    if sys.argv[1] != "jax":
        torch.special.i0e(matrix[0])  # Compiled at run time, and so launched through the driver.
    float((matrix @ matrix)[0, 0])


def measure():
    start = time.perf_counter()
    multiply()
    print(f"{time.perf_counter() - start:.6f} s", file=sys.stderr)


multiply()
measure()
for _ in range(2):
    with globals()[f"{sys.argv[1]}_profiler"]():
        multiply()
    multiply()
    measure()
