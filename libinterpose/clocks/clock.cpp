#include "libinterpose/clocks/clock.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "libinterpose/loader/real.h"

namespace gputrace::interpose {
namespace {

int by_system_call(clockid_t clock, timespec* time) {
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}

std::atomic<int (*)(clockid_t, timespec*)> read_clock = by_system_call;

[[gnu::constructor(101)]] void find_clock() {
  read_clock = reinterpret_cast<int (*)(clockid_t, timespec*)>(find_real("clock_gettime"));
}

}  // namespace

int real_clock_gettime(clockid_t clock, timespec* time) {
  return read_clock.load(std::memory_order_relaxed)(clock, time);
}

trace::Nanos now() {
  timespec time{};
  real_clock_gettime(CLOCK_MONOTONIC, &time);
  return to_nanoseconds(time);
}

}  // namespace gputrace::interpose
