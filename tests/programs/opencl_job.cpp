// A benchmark whose work, faults and output the tests choose.
//
//   opencl_job STEPS [forget | serve | hostile]
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <chrono>
#include <string>

#include "samples/opencl/sample.h"

int main(int argc, char** argv) {
  const std::string mode = argc > 2 ? argv[2] : "";
  const Sample s(0, std::stoi(argv[1]));
  const char* const label = mode == "hostile"
                                ? "=cmd|\"</script><img src=x onerror=alert(1)>\x1b]0;\xff{}[a](b)"
                                : "step";

  for (int round = 0; round < 12; ++round) {
    nvtxRangePushA(round % 4 == 3 && mode != "hostile" ? "fourth" : label);
    const auto start = std::chrono::steady_clock::now();
    s.launch();
    if (mode.empty()) clFinish(s.queue);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    clFinish(s.queue);
    nvtxRangePop();
    std::printf("%s took %.6f ms\n", label, time.count());
  }
  std::puts("secret 12345.678");
  if (mode == "serve") {
    std::printf("pid %d\n", getpid());
    std::fflush(stdout);
    while (access("stop", F_OK) != 0) usleep(10'000);
  }
}
