// Things that programs do to their own process while they use the GPU.
#include <cudaProfiler.h>
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <vector>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

void time_rightly(Gpu& gpu, double ms = 1, CUstream stream = nullptr) {
  gpu.timed_spin(ms, stream);
  cuEventSynchronize(gpu.stop);
  gpu.read();
}

void time_wrongly() {
  Gpu gpu;
  gpu.timed_spin(300);
  gpu.read();
}

}  // namespace

SCENARIO(segfaults) {
  time_wrongly();
  raise(SIGSEGV);
}

SCENARIO(is_killed) {
  time_wrongly();
  raise(SIGKILL);
}

SCENARIO(aborts) {
  time_wrongly();
  std::abort();
}

SCENARIO(is_killed_after_many_runs) {
  Gpu gpu;
  for (int i = 0; i < 5000; ++i) time_rightly(gpu, 0);
  usleep(300'000);
  time_rightly(gpu, 0);
  raise(SIGKILL);
}

SCENARIO(runs_many_times) {
  Gpu gpu;
  for (int i = 0; i < 20'000; ++i) time_rightly(gpu, 0);
  std::puts("finished");
}

SCENARIO(is_wrong_and_then_runs_on) {
  Gpu gpu;
  const auto start = std::chrono::steady_clock::now();
  gpu.spin(20);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%.6f ms\n", time.count());
  cuCtxSynchronize();
  for (int i = 0; i < 20'000; ++i) time_rightly(gpu, 0);
}

SCENARIO(execs) {
  time_wrongly();
  execlp("sh", "sh", "-c", "exec event_scenarios waits_for_event", nullptr);
}

SCENARIO(profiles_a_part) {
  Gpu gpu;
  for (int i = 0; i < 9; ++i) {
    gpu.timed_spin(1 + i);
    if (i == 3 || i == 7) cuProfilerStart();
    if (i == 5 || i == 8) cuProfilerStop();
    cuEventSynchronize(gpu.stop);
    gpu.read();
  }
}

SCENARIO(exits_at_once) {
  time_wrongly();
  _exit(7);
}

SCENARIO(leaves_endless_kernel) {
  const Gpu gpu;
  gpu.spin(600'000);
}

SCENARIO(forks) {
  Gpu gpu;
  time_rightly(gpu);
  if (fork() == 0) std::exit(0);
  wait(nullptr);
  time_rightly(gpu);
}

SCENARIO(forks_before_cuda) {
  for (int i = 0; i < 2; ++i) {
    if (fork() != 0) continue;
    time_wrongly();
    std::exit(0);
  }
  while (wait(nullptr) > 0) {
  }
}

SCENARIO(many_threads) {
  for (int round = 0; round < 2; ++round) {
    std::vector<std::jthread> threads(64);
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        Gpu gpu;
        for (int i = 0; i < 20; ++i) time_rightly(gpu, 0.05, gpu.side);
      });
    }
  }
}

SCENARIO(closes_everything) {
  Gpu gpu;
  closefrom(3);
  if (chdir("/") != 0) std::abort();
  for (int i = 0; i < 2000; ++i) time_rightly(gpu, 0);
}

SCENARIO(has_no_room) {
  Gpu gpu;
  const rlimit small{200'000, 200'000};
  setrlimit(RLIMIT_FSIZE, &small);
  for (int i = 0; i < 2000; ++i) time_rightly(gpu, 0);
  std::puts("finished");
}

SCENARIO(keeps_errno_and_throws) {
  const Gpu gpu;
  for (int i = 0; i < 5000; ++i) {
    errno = EDOM;
    cuEventRecord(gpu.start, nullptr);
    if (errno != EDOM) std::abort();
  }
  try {
    throw std::runtime_error("caught");
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
}

SCENARIO(launches_unseen) {
  const Gpu gpu;
  reinterpret_cast<CUresult (*)()>(dlsym(RTLD_DEFAULT, "fake_private_launch"))();
}

SCENARIO(only_starts_driver) { std::printf("cuInit %d\n", cuInit(0)); }

int main(int argc, char** argv) { return run_scenario(argc, argv); }
