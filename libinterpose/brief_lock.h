// A lock that is held only for a moment. It takes one atomic operation where a mutex takes two, and
// each of those waits for all that the driver has just written.
#pragma once

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <ctime>

namespace gputrace::interpose {

class BriefLock {
 public:
  void lock() {
    for (int tries = 0; is_held_.exchange(true, std::memory_order_acquire); ++tries) wait(tries);
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  /// Yielding does not let a holder of lower priority run, so it sleeps in the end. The system call
  /// is no cancellation point.
  [[gnu::cold]] static void wait(int tries) {
    constexpr int most_yields = 64;
    constexpr timespec nap{0, 20'000};
    if (tries < most_yields) {
      sched_yield();
    } else {
      syscall(SYS_nanosleep, &nap, nullptr);
    }
  }

  std::atomic<bool> is_held_ = false;
};

}  // namespace gputrace::interpose
