// What the OpenCL samples share: a kernel that takes some milliseconds, and a warmed-up device.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

inline bool wants_fix(int argc, char** argv) {
  return argc > 1 && std::strcmp(argv[1], "fixed") == 0;
}

/// The first GPU of any platform, or else the first device.
inline cl_device_id find_device() {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (const cl_device_type type :
       std::initializer_list<cl_device_type>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      if (platform != nullptr && clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS)
        return device;
    }
  }
  std::fputs("no OpenCL device\n", stderr);
  std::exit(1);
}

/// Applies the logistic map to each value, many times over.
inline constexpr const char* kernel_source = R"(
  kernel void iterate(global float* values, int steps) {
    float x = values[get_global_id(0)] + 0.25f;
    for (int step = 0; step < steps; ++step) x = 3.7f * x * (1 - x);
    values[get_global_id(0)] = x - 0.25f;
  })";

struct Sample {
  static constexpr std::size_t buffer_size = 4096;
  static constexpr std::size_t work_items = 1;

  cl_device_id device = find_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_mem values = clCreateBuffer(context, CL_MEM_READ_WRITE, buffer_size, nullptr, nullptr);
  cl_command_queue queue = nullptr;
  cl_kernel kernel = nullptr;

  explicit Sample(cl_command_queue_properties properties, cl_int steps = 10'000'000)
      : queue(new_queue(properties)) {
    const char* source = kernel_source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    kernel = clCreateKernel(program, "iterate", nullptr);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&values));
    clSetKernelArg(kernel, 1, sizeof steps, &steps);

    const cl_float zero = 0;
    clEnqueueFillBuffer(queue, values, &zero, sizeof zero, 0, buffer_size, 0, nullptr, nullptr);
    clFinish(queue);
    launch();
    clFinish(queue);
  }

  [[nodiscard]] cl_command_queue new_queue(cl_command_queue_properties properties) const {
    const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, properties, 0};
    return clCreateCommandQueueWithProperties(context, device, list.data(), nullptr);
  }

  void launch(cl_event* event = nullptr) const {
    clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &work_items, nullptr, 0, nullptr, event);
  }
};
