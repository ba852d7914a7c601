// A hand-built program with copies and matrix products, whose numbers' full values are seen.
#pragma once

#include "launcher/verdicts/last_line.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {

inline constexpr std::uint32_t mebibytes_64 = 64U << 20U;

struct CountingProgram : TimingProgram {
  CountingProgram() { is_the_users = true; }

  void has_an_h100() {
    process.notices.push_back(
        {trace::NoticeKind::device, 0, "9 0 132 1980000 2619000 5120 52428800"});
  }

  void copy(const char* name = "copy host to device", Handle queue = legacy) {
    name_kernels(name);
    launch_size = mebibytes_64;
    call(Op::copy, queue);
    activity(1.25, trace::ActivityKind::copy);
  }

  void product(double ms, double flops, trace::Precision inputs) {
    trace::ThreadCall& launch = call(Op::kernel, legacy, static_cast<Handle>(flops));
    launch.count = static_cast<std::uint32_t>(inputs);
    activity(ms);
  }

  /// In seconds.
  double time_repeats(int count, const auto& body) {
    return time([&] {
             for (int i = 0; i < count; ++i) body();
             wait_all();
           }) /
           1e3;
  }

  void show(const std::string& format, double value) {
    output += fmt::format(fmt::runtime(format), formatted(value, 4)) + '\n';
  }

  [[nodiscard]] std::string last_line() const { return verdict_of(report()).text; }
  [[nodiscard]] JudgedClaim claim(std::size_t position = 0) const {
    return report().claims.at(position);
  }
  [[nodiscard]] std::string message() const { return report().findings.at(0).explanation.message; }
};

}  // namespace gputrace::test
