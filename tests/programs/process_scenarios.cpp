// Things that programs do to their own process while they use the GPU.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <vector>

#include "launcher/support/close_from.h"
#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

// Their header is a package of its own.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" CUresult cuProfilerStart();
extern "C" CUresult cuProfilerStop();
// NOLINTEND(readability-identifier-naming)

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

// HOW names the function. The child has only what it needs to find the driver.
SCENARIO(starts_child_afresh) {
  const std::string how = std::getenv("HOW");
  std::string path = std::string(std::getenv("BUILD")) + "/tests/event_scenarios";
  std::string scenario = "waits_for_event";
  std::string libraries = std::string("LD_LIBRARY_PATH=") + std::getenv("LD_LIBRARY_PATH");
  const std::string command = "test \"$0 $#\" = 'sh 0' && '" + path + "' " + scenario + "; exit 5";
  const std::array<char*, 3> arguments{path.data(), scenario.data(), nullptr};
  const std::array<char*, 2> variables{libraries.data(), nullptr};
  clearenv();
  putenv(libraries.data());
  const char* const file = path.c_str();
  if (how == "execl") execl(file, file, scenario.c_str(), nullptr);
  if (how == "execlp") execlp(file, file, scenario.c_str(), nullptr);
  if (how == "execle") execle(file, file, scenario.c_str(), nullptr, variables.data());
  if (how == "fexecve") fexecve(open(file, O_RDONLY), arguments.data(), variables.data());
  using Execveat = int(int, const char*, char* const*, char* const*, int);  // Old headers lack it.
  if (how == "execveat")
    reinterpret_cast<Execveat*>(dlsym(RTLD_DEFAULT, "execveat"))(AT_FDCWD, file, arguments.data(),
                                                                 variables.data(), 0);
  int status = 0;
  if (how == "system") status = std::system(command.c_str());
  if (how == "popen") status = pclose(popen(command.c_str(), "w"));
  std::exit(WEXITSTATUS(status) == 5 && std::getenv("LD_PRELOAD") == nullptr ? 0 : 1);
}

// Real-time signals queue, so none is lost by merging with the one before.
SCENARIO(counts_signals) {
  static std::atomic<int> count = 0;
  static std::atomic<bool> is_over = false;
  for (const int signal : {SIGTERM, SIGRTMIN}) std::signal(signal, [](int /*signal*/) { ++count; });
  std::signal(SIGRTMIN + 1, [](int /*signal*/) { is_over = true; });
  close(creat("ready", 0600));
  while (!is_over) usleep(200);
  std::printf("%d\n", count.load());
}

SCENARIO(writes_lines) {
  const std::string line = std::string(700, static_cast<char>('a' + getpid() % 26)) + '\n';
  for (int i = 0; i < 10'000; ++i) {
    if (write(STDOUT_FILENO, line.data(), line.size()) < 0) return;
  }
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
  gputrace::close_from(3);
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
