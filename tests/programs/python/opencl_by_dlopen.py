"""Opens the loader that the argument names, and fills a buffer."""

import sys
from ctypes import CDLL, byref, c_int, c_size_t, c_uint64, c_void_p

try:
    cl = CDLL(sys.argv[1])
except OSError:
    sys.exit("no loader")
for create in (cl.clCreateContext, cl.clCreateCommandQueue, cl.clCreateBuffer):
    create.restype = c_void_p
platform, device, none = c_void_p(), c_void_p(), c_uint64(0)
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_uint64(0xFFFFFFFF), 1, byref(device), None)
context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
queue = c_void_p(cl.clCreateCommandQueue(context, device, none, None))
size = c_size_t(1 << 20)
buffer = c_void_p(cl.clCreateBuffer(context, c_uint64(1), size, None, None))
cl.clEnqueueFillBuffer(queue, buffer, byref(c_int(7)), c_size_t(4), none, size, 0, None, None)
cl.clFinish(queue)
