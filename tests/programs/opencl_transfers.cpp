// Prints the bandwidth of each kind of OpenCL transfer, with its bytes times the argument.
#include <chrono>
#include <functional>
#include <vector>

#include "samples/opencl/sample.h"

int main(int /*argc*/, char** argv) {
  constexpr std::size_t row = 8192;
  constexpr std::size_t size = row * row;
  const Sample s(0, 1);
  std::vector<char> host(size, 1);
  cl_mem first = clCreateBuffer(s.context, CL_MEM_READ_WRITE, size, nullptr, nullptr);
  cl_mem second = clCreateBuffer(s.context, CL_MEM_READ_WRITE, size, nullptr, nullptr);
  const auto time = [&](const char* name, double bytes, const std::function<void()>& enqueue) {
    enqueue();
    clFinish(s.queue);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 4; ++i) enqueue();
    clFinish(s.queue);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::printf("%s: %.3f GB/s\n", name,
                4 * bytes * std::strtod(argv[1], nullptr) / seconds.count() / 1e9);
  };

  time("write", size, [&] {
    clEnqueueWriteBuffer(s.queue, first, CL_FALSE, 0, size, host.data(), 0, nullptr, nullptr);
  });
  time("copy", size,
       [&] { clEnqueueCopyBuffer(s.queue, first, second, 0, 0, size, 0, nullptr, nullptr); });
  time("fill", size,
       [&] { clEnqueueFillBuffer(s.queue, first, host.data(), 64, 0, size, 0, nullptr, nullptr); });
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region{row / 2, row, 1};
  time("rectangle", size / 2.0, [&] {
    clEnqueueReadBufferRect(s.queue, first, CL_FALSE, origin.data(), origin.data(), region.data(),
                            row, 0, row, 0, host.data(), 0, nullptr, nullptr);
  });
}
