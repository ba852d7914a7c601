// Formats floats in every way that the hooks stand in front of, after some GPU work.

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdarg>
#include <iomanip>
#include <iostream>
#include <string>

#include "samples/opencl/sample.h"

namespace {

double time_ms(const Sample& s) {
  const auto start = std::chrono::steady_clock::now();
  s.launch();
  clFinish(s.queue);
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions,cert-dcl50-cpp): it is what is tested
[[gnu::format(printf, 1, 2)]] void log_line(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::vprintf(format, arguments);
  va_end(arguments);
}

/// Each has too few digits to be tied without its value.
void print_times(const Sample& s) {
  std::printf("%d%% %s printf %*.*f s\n", 5, "of", 6, 1, time_ms(s) / 1000);
  std::fprintf(stdout, "fprintf %.1Lg ms\n", static_cast<long double>(time_ms(s)));
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "snprintf %.0e ms", time_ms(s));
  std::puts(text.data());
  log_line("vprintf %.0f ms\n", time_ms(s));
  std::cout << "iostream " << std::setprecision(1) << time_ms(s) << " ms\n";
}

/// Nothing here depends on a clock.
void print_oddities() {
  int written = 0;
  errno = ENOENT;
  // NOLINTBEGIN(clang-diagnostic-format*)
  const int length = std::printf("%hhd %zu %lc %-+8.2f%n %a %#g %m %Lf|", 1, std::size_t{2}, L'c',
                                 1.5, &written, 0.1, 1e-9, 2.5L);
  std::printf("%d %d %d\n", length, written, errno);
  std::printf("%2$.1f %1$s\n", "first", 2.25);
  std::printf("%f %f %f %f %f %f %f %f %f %f %d\n", 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11);
  // NOLINTEND(clang-diagnostic-format*)
  char* text = nullptr;
  std::printf("%d ", asprintf(&text, "%.3f", 1 / 3.0));
  std::printf("%s %s\n", text, std::to_string(0.25).c_str());
  std::free(text);
  std::fflush(stdout);
  const int result = dprintf(-1, "%f", 1.0);
  std::printf("%d %d\n", result, errno);
}

}  // namespace

int main(int argc, char** argv) {
  const Sample s(0, 1'000'000);
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "oddities") {
    print_oddities();
    return 0;
  }
  // A matrix is written first, and uses up the allowance of its own format.
  std::array<char, 40> cell{};
  for (int i = 0; mode == "many" && i < 3'000'000; ++i) {
    std::snprintf(cell.data(), cell.size(), "%.3f", 1000 + i / 7.0);
    if (i % 3000 == 0) clFinish(s.queue);
  }
  print_times(s);
}
