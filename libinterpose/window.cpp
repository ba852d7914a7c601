#include "libinterpose/window.h"

#include <cstdlib>
#include <limits>

#include "libinterpose/clocks/clock.h"
#include "trace/environment.h"

namespace gputrace::interpose::window {
namespace {

trace::Nanos opens_at = 0;
trace::Nanos closes_at = std::numeric_limits<trace::Nanos>::max();
std::array<char, 1024> capture_range{};
std::atomic<int> open_ranges = 0;
std::atomic<bool> was_open = false;

}  // namespace

void configure() {
  if (const char* const times = std::getenv(environment::window)) {
    char* rest = nullptr;
    opens_at = std::strtoll(times, &rest, 10);
    closes_at = std::strtoll(rest, nullptr, 10);
    is_limited = true;
  }
  if (const char* const range = std::getenv(environment::capture_range);
      range != nullptr && *range != '\0') {
    std::string_view(range).copy(capture_range.data(), capture_range.size() - 1);
    is_limited = true;
  }
}

bool check(trace::Writer& writer) {
  const trace::Nanos time = now();
  const bool is_open =
      time >= opens_at && time < closes_at && (capture_range[0] == '\0' || open_ranges > 0);
  if (was_open != is_open && was_open.exchange(is_open) != is_open && is_open) {
    writer.append(trace::Call{.begin = time, .end = time, .op = trace::Op::open_window});
  }
  return is_open;
}

void forget_opening() { was_open = false; }

bool is_capture_range(std::string_view nvtx_name) {
  const std::string_view range = capture_range.data();
  constexpr std::string_view prefix = environment::nvtx_prefix;
  return range.starts_with(prefix) && range.substr(prefix.size()) == nvtx_name;
}

void enter_range() { ++open_ranges; }
void leave_range() { --open_ranges; }

bool set_requested(bool is_requested) {
  if (std::string_view(capture_range.data()) != environment::on_request) return false;
  open_ranges = is_requested ? 1 : 0;
  return true;
}

void set_profiler_running(bool is_running) {
  if (std::string_view(capture_range.data()) == environment::cuda_profiler)
    open_ranges = is_running ? 1 : 0;
}

}  // namespace gputrace::interpose::window
