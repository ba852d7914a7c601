// The collector's entry point and its thread. That thread does all flushing and switching of CUPTI,
// and the program's threads only wait for it. Such a wait can time out if CUPTI hangs, and is safe
// in a signal handler.
#include "trace/collector.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "cupti_collector/session.h"
#include "trace/cupti_places.h"

namespace gputrace::collector {
namespace {

using namespace std::chrono_literals;

/// A crash loses the GPU times since the last flush, so about this much at most.
constexpr trace::Nanos flush_period = 100'000'000;
constexpr auto drain_step = 200us;
/// How long one flush may take during a drain.
constexpr trace::Nanos flush_allowance = 500'000'000;

trace::CollectorHost host;
/// A futex. Semaphores wait by the monotonic clock only from glibc 2.30 on.
std::atomic<std::uint32_t> is_woken = 0;
std::atomic<unsigned> flushes_begun = 0;
std::atomic<unsigned> flushes_ended = 0;
/// The number of the last flush after which nothing was running.
std::atomic<unsigned> last_idle_flush = 0;

std::atomic<bool> is_stopped = false;

constexpr int no_switch = -1;
std::atomic<int> wanted_state = no_switch;

void wake_thread() {
  is_woken = 1;
  syscall(SYS_futex, &is_woken, FUTEX_WAKE_PRIVATE, 1);
}

void switch_to(trace::CuptiState state) {
  wanted_state = static_cast<int>(state);
  wake_thread();
}

void* serve_forever(void* argument) {
  Session& session = *static_cast<Session*>(argument);
  host.ignore_this_thread();
  while (true) {
    constexpr timespec period{0, flush_period};
    syscall(SYS_futex, &is_woken, FUTEX_WAIT_PRIVATE, 0, &period);
    is_woken = 0;
    const unsigned number = ++flushes_begun;
    if (const int wanted = wanted_state.exchange(no_switch); wanted != no_switch) {
      const auto state = static_cast<trace::CuptiState>(wanted);
      host.switched(is_stopped ? state : session.switch_to(state));
    } else if (is_stopped || session.flush()) {
      last_idle_flush = number;
    }
    flushes_ended = number;
  }
}

void drain(trace::Nanos patience) {
  const trace::Nanos start = host.now();
  const unsigned earlier = flushes_begun;
  while (last_idle_flush <= earlier) {
    const trace::Nanos limit =
        flushes_ended > earlier ? patience : std::max(patience, flush_allowance);
    if (host.now() - start >= limit) return;
    if (flushes_ended == flushes_begun) wake_thread();
    std::this_thread::sleep_for(drain_step);
  }
}

void stop() {
  is_stopped = true;
  const trace::Nanos limit = host.now() + flush_allowance;
  while (flushes_ended != flushes_begun && host.now() < limit)
    std::this_thread::sleep_for(drain_step);
}

/// The thread blocks all signals, so that it never takes one that is meant for the program.
int start_thread(Session& session) {
  sigset_t all;
  sigset_t program_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &program_mask);
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, serve_forever, &session);
  pthread_sigmask(SIG_SETMASK, &program_mask, nullptr);
  if (error == 0) {
    pthread_setname_np(thread, "gputrace");
    pthread_detach(thread);
  }
  return error;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const trace::Collector* gputrace_start_collector(
    const trace::CollectorHost* interposer) {
  host = *interposer;
  static ActivityWriter& writer = *new ActivityWriter(host);
  std::string problem;
  const std::optional<Cupti> cupti = open_cupti(host, problem);
  if (!cupti) {
    const bool needs_13 = host.driver_version >= 13000 && trace::needs_cupti_13(host.gpus);
    writer.notice(trace::NoticeKind::cupti_missing, needs_13 ? host.driver_version : 0, problem);
    return nullptr;
  }
  static Session& session = *new Session(*cupti, writer);
  if (const int error = start_thread(session); error != 0) {
    writer.notice(trace::NoticeKind::cupti_error, 0,
                  std::string("its thread could not start: ") + std::strerror(error));
    return nullptr;
  }
  static const trace::Collector collector{
      .take_cupti =
          [](bool subscribes, trace::CuptiClock clock) {
            if (!is_stopped) session.take_cupti(subscribes, clock);
          },
      .hand_over = [] { session.hand_over(); },
      .pause =
          [](bool is_paused) {
            if (!is_stopped) session.pause(is_paused);
          },
      .switch_to = switch_to,
      .watch_managed_memory = [] { session.watch_managed_memory(); },
      .note_context_end = [] { session.note_context_end(); },
      .can_pause = cupti->can_pause,
      .cupti_library = cupti->library,
      .drain = drain,
      .stop = stop};
  return &collector;
}

}  // namespace gputrace::collector
