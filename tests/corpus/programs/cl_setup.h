// Set-up that the OpenCL programs share: a device, its queue, kernels and buffers.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with status %d\n", what, status);
  std::exit(1);
}

// The first GPU of any platform, or else the first device.
inline cl_device_id pick_device() {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count), "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  for (cl_device_type type : types) {
    for (cl_platform_id platform : platforms) {
      cl_device_id device;
      if (clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS) return device;
    }
  }
  std::fprintf(stderr, "no OpenCL device\n");
  std::exit(1);
}

struct Setup {
  cl_device_id device = pick_device();
  cl_context context;
  cl_command_queue queue;

  explicit Setup(cl_command_queue_properties flags = 0) {
    cl_int status;
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    queue = clCreateCommandQueueWithProperties(context, device, properties, &status);
    check(status, "clCreateCommandQueueWithProperties");
  }

  cl_kernel build(const char* source, const char* name) const {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
    check(status, "clCreateProgramWithSource");
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "clCreateKernel");
    clReleaseProgram(program);
    return kernel;
  }

  // A buffer of `count` copies of `value`, which is filled by the time this returns.
  template <typename T>
  cl_mem buffer(size_t count, T value) const {
    cl_int status;
    const size_t bytes = count * sizeof value;
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check(status, "clCreateBuffer");
    check(clEnqueueFillBuffer(queue, memory, &value, sizeof value, 0, bytes, 0, nullptr, nullptr),
          "clEnqueueFillBuffer");
    check(clFinish(queue), "clFinish");
    return memory;
  }

  // Enqueues a one-dimensional range, and does not wait.
  void launch(cl_kernel kernel, size_t items, cl_event* event = nullptr) const {
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, event),
          "clEnqueueNDRangeKernel");
  }
};

template <typename... Arguments>
void set_arguments(cl_kernel kernel, Arguments... arguments) {
  cl_uint index = 0;
  (check(clSetKernelArg(kernel, index++, sizeof arguments, &arguments), "clSetKernelArg"), ...);
}
