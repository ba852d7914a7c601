// Formats ten million floats in each way, and launches a kernel after every 10,000.

#include <chrono>
#include <sstream>

#include "samples/opencl/sample.h"

namespace {

void measure(const char* name, const Sample& s, const auto& format) {
  constexpr int rounds = 1000;
  constexpr int floats = 10'000;
  std::chrono::duration<double, std::nano> total{};
  for (int round = 0; round < rounds; ++round) {
    s.launch();
    clFinish(s.queue);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < floats; ++i) format(i * 0.37);
    total += std::chrono::steady_clock::now() - start;
  }
  std::printf("%s %.2f\n", name, total.count() / rounds / floats);
}

}  // namespace

int main() {
  const Sample s(0, 1);
  std::array<char, 40> text{};
  measure("snprintf", s,
          [&](double value) { std::snprintf(text.data(), text.size(), "%.3f", value); });
  measure("integers", s, [&](double value) {
    std::snprintf(text.data(), text.size(), "%d", static_cast<int>(value));
  });
  std::ostringstream stream;
  measure("iostream", s, [&](double value) { stream.seekp(0) << value; });
}
