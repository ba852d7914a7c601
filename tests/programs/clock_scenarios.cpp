// Hard places for a clock hook.
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <termios.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

using Clock = std::chrono::steady_clock;

SCENARIO(reads_in_signal_handlers) {
  static std::atomic<int> handled = 0;
  const Gpu gpu;
  std::signal(SIGALRM, [](int /*signal*/) {
    timespec time{};
    if (clock_gettime(CLOCK_MONOTONIC, &time) == 0) ++handled;
  });
  const itimerval often{{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &often, nullptr);
  while (handled < 2000) {
    [[maybe_unused]] const std::string allocated(1000, 'x');
    Clock::now();
    cuEventRecord(gpu.start, nullptr);
  }
  std::signal(SIGALRM, SIG_IGN);
  std::puts("finished");
}

SCENARIO(allocates_in_threads) {
  std::vector<std::jthread> threads(16);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      for (std::size_t size = 1; size < 20'000; ++size) {
        [[maybe_unused]] const std::string allocated(size * 7, 'x');
        Clock::now();
      }
    });
  }
  std::puts("finished");
}

SCENARIO(keeps_results_and_errno) {
  timespec time{};
  errno = EDOM;
  std::time_t stored = 0;
  const bool is_same = std::time(&stored) == stored && clock_gettime(CLOCK_REALTIME, &time) == 0 &&
                       errno == EDOM && clock_gettime(12345, &time) == -1 && errno == EINVAL;
  std::puts(is_same ? "finished" : "changed");
}

SCENARIO(spins_then_times) {
  const Gpu gpu;
  Clock::time_point start;
  for (int i = 0; i < 3'000'000; ++i) start = Clock::now();
  gpu.spin(5);
  cuCtxSynchronize();
  std::printf("%.5f ms\n", std::chrono::duration<double, std::milli>(Clock::now() - start).count());
}

namespace {

[[gnu::noinline]] void read_under_scratch(int bytes) {
  auto* const scratch = static_cast<volatile char*>(alloca(static_cast<std::size_t>(bytes)));
  *scratch = 0;
  Clock::now();
  *scratch = 1;
}

}  // namespace

// Each coroutine's read is at the same address, but its stack ends sooner than the one before.
SCENARIO(reads_on_shrinking_stacks) {
  constexpr int page = 4096;
  constexpr int least_pages = 3;
  const Gpu gpu;
  auto* const memory = static_cast<char*>(mmap(
      nullptr, std::size_t{16} * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(memory, page, PROT_NONE);
  static ucontext_t caller;
  static ucontext_t coroutine;
  for (static int pages = 14; pages >= least_pages; --pages) {
    const auto size = static_cast<std::size_t>(pages) * page;
    mprotect(memory + page + size, page, PROT_NONE);
    getcontext(&coroutine);
    coroutine.uc_stack = {.ss_sp = memory + page, .ss_size = size};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, reinterpret_cast<void (*)()>(read_under_scratch), 1,
                (pages - least_pages) * page + 16);
    swapcontext(&caller, &coroutine);
  }
  std::puts("finished");
}

SCENARIO(reads_while_cancelled) {
  pthread_t thread{};
  const auto read_a_lot = [](void* /*unused*/) -> void* {
    pthread_cancel(pthread_self());
    for (int i = 0; i < 5000; ++i) Clock::now();
    termios modes{};
    tcgetattr(STDOUT_FILENO, &modes);
    _exit(7);
  };
  cuInit(0);
  pthread_create(&thread, nullptr, read_a_lot, nullptr);
  pthread_join(thread, nullptr);
}

SCENARIO(keeps_dlerror) {
  dlopen("libnowhere.so", RTLD_NOW);
  const std::time_t now = std::time(nullptr);
  std::tm date{};
  gmtime_r(&now, &date);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  times(nullptr);
  termios modes{};
  tcgetattr(STDOUT_FILENO, &modes);
  const bool has_run = std::system("true") == 0;
  std::puts(has_run && dlerror() != nullptr ? "finished" : "lost");
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
