// OpenCL loops that tracing slows down. Each prints a name, a time and its unit.
#include <chrono>

#include "samples/opencl/sample.h"

namespace {

template <class Pass>
void time_on_host(const char* name, const Sample& s, const Pass& pass) {
  constexpr int passes = 1500;
  pass();
  clFinish(s.queue);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < passes; ++i) pass();
  clFinish(s.queue);
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("%s: %.4f us\n", name, time.count() / passes);
}

}  // namespace

int main() {
  const Sample s(0, 1);
  const Sample longer(0, 5000);
  time_on_host("queued", s, [&] { s.launch(); });
  time_on_host("queued-longer", longer, [&] { longer.launch(); });
  time_on_host("waited", s, [&] {
    s.launch();
    clFinish(s.queue);
  });
  time_on_host("waited-fifth", s, [&] {
    for (int i = 0; i < 5; ++i) s.launch();
    clFinish(s.queue);
  });
  time_on_host("download", s, [&] {
    float value = 0;
    s.launch();
    clEnqueueReadBuffer(s.queue, s.values, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
  });
}
