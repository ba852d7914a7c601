"""Times a kernel with PyOpenCL. The argument `fixed` adds the missing wait."""

import sys
import time

import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
values = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
source = """kernel void iterate(global float* values) {
  float x = 0.25f;
  for (int step = 0; step < 20000000; ++step) x = 3.7f * x * (1 - x);
  *values = x;
}"""
iterate = cl.Program(context, source).build().iterate
iterate(queue, (1,), None, values).wait()

start = time.perf_counter()
event = iterate(queue, (1,), None, values)
if sys.argv[1:] == ["fixed"]:
    queue.finish()
print(f"host {(time.perf_counter() - start) * 1e3:.4f} ms, line {sys._getframe().f_lineno}")
event.wait()
if sys.argv[1:] == ["fixed"]:
    print(f"device {(event.profile.end - event.profile.start) / 1e6:.4f} ms")
