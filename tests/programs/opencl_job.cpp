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
    // On a busy machine the kernel could end before its launch returns, so it is held back.
    cl_event gate = mode.empty() ? nullptr : clCreateUserEvent(s.context, nullptr);
    if (gate != nullptr) clEnqueueBarrierWithWaitList(s.queue, 1, &gate, nullptr);
    const auto start = std::chrono::steady_clock::now();
    s.launch();
    if (mode.empty()) clFinish(s.queue);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (gate != nullptr) {
      clSetUserEventStatus(gate, CL_COMPLETE);
      clReleaseEvent(gate);
    }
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
