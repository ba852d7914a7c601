"""A warmed-up OpenCL device. As a script it prints a time, which is right if it is given `wait`."""

import sys
import time

import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
values = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
source = """kernel void iterate(global float* values) {
  float x = 0.25f;
  for (int step = 0; step < 30000000; ++step) x = 3.7f * x * (1 - x);
  *values = x;
}"""
kernel = cl.Program(context, source).build().iterate


def launch():
    kernel(queue, (1,), None, values)


def measure(waits):
    queue.finish()
    start = time.perf_counter()
    launch()
    if waits:
        queue.finish()
    print(f"iterate: {1e3 * (time.perf_counter() - start):.5f} ms")


launch()
queue.finish()
if __name__ == "__main__":
    measure(sys.argv[1:] == ["wait"])
    queue.finish()
