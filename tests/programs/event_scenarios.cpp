// Event timers, right and wrong, through the driver API.
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

/// Long enough that a busy machine still gets to the next call first.
constexpr double long_ms = 300;

template <class Wait>
void time_and(const Wait& wait) {
  Gpu gpu;
  gpu.timed_spin(5);
  wait(gpu);
  usleep(50'000);
  gpu.read();
}

template <class Body>
CUgraphExec capture(const Gpu& gpu, const Body& body) {
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  cuStreamBeginCapture(gpu.side, CU_STREAM_CAPTURE_MODE_GLOBAL);
  body();
  cuStreamEndCapture(gpu.side, &graph);
  cuGraphInstantiateWithFlags(&executable, graph, 0);
  return executable;
}

}  // namespace

SCENARIO(not_ready) {
  Gpu gpu;
  gpu.timed_spin(long_ms);
  AT_LINE(gpu.read());
  std::printf("%.5fms\n", gpu.ms);
}

SCENARIO(not_ready_in_loop) {
  Gpu gpu;
  for (int i = 0; i < 3; ++i) {
    gpu.timed_spin(i == 0 ? long_ms : 1);
    gpu.read();
  }
  std::fputs("loop is over\n", stderr);
}

SCENARIO(not_ready_then_reset) {
  Gpu gpu;
  gpu.timed_spin(long_ms);
  gpu.read();
  cuDevicePrimaryCtxReset(0);
}

SCENARIO(retries) {
  Gpu gpu;
  gpu.timed_spin(5);
  while (gpu.read() != CUDA_SUCCESS) {
  }
}

SCENARIO(waits_for_event) {
  time_and([](Gpu& gpu) { cuEventSynchronize(gpu.stop); });
}
SCENARIO(waits_for_stream) {
  time_and([](Gpu& /*gpu*/) { cuStreamSynchronize(nullptr); });
}
SCENARIO(waits_for_context) {
  time_and([](Gpu& /*gpu*/) { cuCtxSynchronize(); });
}
SCENARIO(polls_event) {
  time_and([](Gpu& gpu) {
    while (cuEventQuery(gpu.stop) == CUDA_ERROR_NOT_READY) {
    }
  });
}
SCENARIO(polls_stream) {
  time_and([](Gpu& /*gpu*/) {
    while (cuStreamQuery(nullptr) == CUDA_ERROR_NOT_READY) {
    }
  });
}
SCENARIO(downloads) {
  time_and([](Gpu& gpu) { cuMemcpyDtoH(&gpu.ms, gpu.memory, 4); });
}
SCENARIO(downloads_to_pageable_memory) {
  time_and([](Gpu& gpu) { cuMemcpyDtoHAsync(&gpu.ms, gpu.memory, 4, nullptr); });
}
SCENARIO(uploads) {
  time_and([](Gpu& gpu) { cuMemcpyHtoD(gpu.memory, &gpu.ms, 4); });
}
SCENARIO(frees) {
  time_and([](Gpu& gpu) { cuMemFree(gpu.memory); });
}
SCENARIO(waits_in_another_thread) {
  time_and([](Gpu& gpu) { std::thread([&] { cuEventSynchronize(gpu.stop); }).join(); });
}
SCENARIO(waits_for_callback) {
  time_and([](Gpu& /*gpu*/) {
    std::atomic<bool> done = false;
    cuLaunchHostFunc(
        nullptr, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &done);
    while (!done) usleep(100);
  });
}

SCENARIO(only_sleeps) {
  time_and([](Gpu& /*gpu*/) {});
}
SCENARIO(copies_on_device) {
  time_and([](Gpu& gpu) { cuMemcpyDtoD(gpu.memory, gpu.memory + 32, 4); });
}
SCENARIO(sets_memory) {
  time_and([](Gpu& gpu) { cuMemsetD8(gpu.memory, 0, 4); });
}
SCENARIO(waits_for_another_stream) {
  time_and([](Gpu& gpu) { cuStreamSynchronize(gpu.side); });
}

SCENARIO(every_kind_of_launch) {
  Gpu gpu;
  double ms = 2;
  std::array<void*, 1> parameters{&ms};
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, gpu.side, nullptr, 0};
  CUgraphExec graph = capture(gpu, [&] {
    gpu.spin(ms, gpu.side);
    gpu.spin(ms, gpu.side);
  });
  cuEventRecord(gpu.start, gpu.side);
  gpu.spin(ms, gpu.side);
  cuLaunchKernelEx(&config, gpu.kernel, parameters.data(), nullptr);
  cuLaunchCooperativeKernel(gpu.kernel, 1, 1, 1, 1, 1, 1, 0, gpu.side, parameters.data());
  cuGraphLaunch(graph, gpu.side);
  cuEventRecord(gpu.stop, gpu.side);
  cuEventSynchronize(gpu.stop);
  gpu.read();
}

SCENARIO(events_inside_graph) {
  Gpu gpu;
  CUgraphExec graph = capture(gpu, [&] {
    gpu.spin(1, gpu.side);
    cuEventRecordWithFlags(gpu.start, gpu.side, CU_EVENT_RECORD_EXTERNAL);
    gpu.spin(2, gpu.side);
    gpu.spin(3, gpu.side);
    cuEventRecordWithFlags(gpu.stop, gpu.side, CU_EVENT_RECORD_EXTERNAL);
    gpu.spin(7, gpu.side);
  });
  cuGraphLaunch(graph, gpu.side);
  cuStreamSynchronize(gpu.side);
  gpu.read();
}

SCENARIO(events_captured) {
  Gpu gpu;
  cuGraphLaunch(capture(gpu, [&] { gpu.timed_spin(1, gpu.side); }), gpu.side);
  cuStreamSynchronize(gpu.side);
  gpu.read();
}

SCENARIO(empty_graph) {
  Gpu gpu;
  CUgraphExec graph = capture(gpu, [] {});
  cuEventRecord(gpu.start, gpu.side);
  cuGraphLaunch(graph, gpu.side);
  cuEventRecord(gpu.stop, gpu.side);
  cuStreamSynchronize(gpu.side);
  gpu.read();
}

SCENARIO(rejected_launch) {
  Gpu gpu;
  cuEventRecord(gpu.start, nullptr);
  gpu.spin(1, nullptr, 2048);
  cuEventRecord(gpu.stop, nullptr);
  cuEventSynchronize(gpu.stop);
  gpu.read();
}

SCENARIO(one_helper_two_timers) {
  Gpu gpu;
  gpu.timed_spin(2);
  cuCtxSynchronize();
  AT_LINE(gpu.read());
  gpu.timed_spin(4);
  cuCtxSynchronize();
  gpu.read();
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
