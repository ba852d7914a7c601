"""Formats or divides ten million floats in each way, and launches a kernel after every 10,000."""

import ctypes
import time

work = ctypes.CDLL("libgenerated_work.so")
values = [i * 0.37 + 1 for i in range(10_000)]
WAYS = {
    "divide": "7.0 / x",
    "f-string": "f'{x:.3f}'",
    "percent": "'x=%.3f' % x",
    "format": "'{:.3f}'.format(x)",
    "round": "round(x, 3)",
}

for name, expression in WAYS.items():
    loop = eval(f"lambda: [{expression} for x in values]")
    total = 0.0
    for _ in range(1000):
        work.launch(1)
        work.finish()
        start = time.perf_counter()
        loop()
        total += time.perf_counter() - start
    print(name, f"{total * 1e9 / 1000 / len(values):.2f}")
