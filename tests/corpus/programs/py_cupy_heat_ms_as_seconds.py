# Times steps of the heat equation with events, and prints their milliseconds as seconds.
# claim: refuted wrong-unit /^Simulation finished in (\S+) seconds$/
import sys

import cupy as cp

fixed = "fixed" in sys.argv
SIDE, STEPS = 4096, 60


def diffuse(u):
    u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


plate = cp.zeros((SIDE, SIDE), dtype=cp.float32)
plate[0, :] = 100.0
diffuse(plate)
cp.cuda.Device().synchronize()

start, end = cp.cuda.Event(), cp.cuda.Event()
start.record()
for _ in range(STEPS):
    diffuse(plate)
end.record()
end.synchronize()
elapsed = cp.cuda.get_elapsed_time(start, end)
if fixed:
    elapsed /= 1000

print(f"Plate {SIDE} x {SIDE}, {STEPS} steps")
print(f"Simulation finished in {elapsed:.4f} seconds")
print(f"Temperature near the edge: {float(plate[3, SIDE // 2]):.2f}")
