# Times replays of a CuPy graph whose capture missed a kernel launched on another stream.
# claim: refuted escaped-work /^graph replay: (\S+) us per step$/
import sys

import cupy as cp

fixed = "fixed" in sys.argv
CELLS, REPLAYS = 1 << 24, 10
SOURCE = """
extern "C" __global__ void cool(float* temperature) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float t = temperature[i];
  for (int k = 0; k < 4000; ++k) t = 0.9999f * t + 0.03f;
  temperature[i] = t;
}
extern "C" __global__ void burn(float* fuel) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float f = fuel[i];
  for (int k = 0; k < 6000; ++k) f = f - 0.001f * f * f + 0.0005f;
  fuel[i] = f;
}
"""

module = cp.RawModule(code=SOURCE)
cool, burn = module.get_function("cool"), module.get_function("burn")
temperature = cp.zeros(CELLS, dtype=cp.float32)
fuel = cp.zeros(CELLS, dtype=cp.float32)
main = cp.cuda.Stream(non_blocking=True)
chemistry = main if fixed else cp.cuda.Stream(non_blocking=True)
cp.cuda.Device().synchronize()


def step():
    with main:
        cool((CELLS // 256,), (256,), (temperature,))
    with chemistry:
        burn((CELLS // 256,), (256,), (fuel,))


step()
cp.cuda.Device().synchronize()

main.begin_capture()
step()
graph = main.end_capture()
for _ in range(2):
    graph.launch(main)
cp.cuda.Device().synchronize()

start, stop = cp.cuda.Event(), cp.cuda.Event()
start.record(main)
for _ in range(REPLAYS):
    graph.launch(main)
stop.record(main)
stop.synchronize()
print(f"graph replay: {cp.cuda.get_elapsed_time(start, stop) * 1e3 / REPLAYS:.1f} us per step")
