// Ways to time OpenCL commands, right and wrong.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "samples/opencl/sample.h"
#include "tests/programs/scenario.h"

namespace {

constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
constexpr cl_command_queue_properties any_order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

cl_ulong time_of(cl_event event, cl_profiling_info name) {
  cl_ulong time = 0;
  clGetEventProfilingInfo(event, name, sizeof time, &time, nullptr);
  return time;
}

void print_between(cl_event first, cl_event last,
                   cl_profiling_info from = CL_PROFILING_COMMAND_START) {
  const cl_ulong start = time_of(first, from);
  const cl_ulong end = time_of(last, CL_PROFILING_COMMAND_END);
  std::printf("took %.5f ms\n", static_cast<double>(end - start) / 1e6);
}

/// Launches a kernel, leaves it to `wait` to wait for it, and reads its times.
template <class Wait>
void time_event(const Wait& wait, cl_command_queue_properties properties = profiling) {
  const Sample s(properties);
  cl_event event = nullptr;
  s.launch(&event);
  wait(s, event);
  print_between(event, event);
  clFinish(s.queue);
  clReleaseEvent(event);
}

template <class Work>
void time_on_host(const Sample& s, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("took %.5f ms\n", time.count());
  clFinish(s.queue);
}

void read_back(const Sample& s, cl_command_queue queue, cl_event awaited = nullptr) {
  cl_float value = 0;
  clEnqueueReadBuffer(queue, s.values, CL_TRUE, 0, sizeof value, &value, awaited != nullptr ? 1 : 0,
                      awaited != nullptr ? &awaited : nullptr, nullptr);
}

void wait_until_done(const Sample& s) {
  clFlush(s.queue);
  std::this_thread::sleep_for(std::chrono::seconds(1));
}

}  // namespace

SCENARIO(waits_by_blocking_read) {
  time_event([](const Sample& s, cl_event) { read_back(s, s.queue); });
}

SCENARIO(waits_by_polling) {
  time_event([](const Sample& s, cl_event event) {
    clFlush(s.queue);
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE;) {
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    }
  });
}

SCENARIO(waits_by_retrying) {
  time_event([](const Sample& s, cl_event event) {
    clFlush(s.queue);
    while (time_of(event, CL_PROFILING_COMMAND_END) == 0) std::this_thread::yield();
  });
}

SCENARIO(waits_by_callback) {
  time_event([](const Sample& s, cl_event event) {
    static std::atomic<bool> is_done;
    clSetEventCallback(
        event, CL_COMPLETE, [](cl_event, cl_int, void*) { is_done = true; }, nullptr);
    clFlush(s.queue);
    while (!is_done) std::this_thread::yield();
  });
}

SCENARIO(waits_on_another_thread) {
  time_event([](const Sample& s, cl_event) { std::thread(clFinish, s.queue).join(); });
}

SCENARIO(waits_through_wait_list) {
  time_event([](const Sample& s, cl_event event) {
    clFlush(s.queue);
    read_back(s, s.new_queue(0), event);
  });
}

SCENARIO(waits_through_barrier) {
  time_event(
      [](const Sample& s, cl_event) {
        clEnqueueBarrierWithWaitList(s.queue, 0, nullptr, nullptr);
        read_back(s, s.queue);
      },
      profiling | any_order);
}

SCENARIO(waits_through_marker) {
  time_event(
      [](const Sample& s, cl_event) {
        cl_event marker = nullptr;
        clEnqueueMarkerWithWaitList(s.queue, 0, nullptr, &marker);
        clWaitForEvents(1, &marker);
        clReleaseEvent(marker);
      },
      profiling | any_order);
}

SCENARIO(only_sleeps) {
  time_event([](const Sample& s, cl_event) { wait_until_done(s); });
}

SCENARIO(reads_back_out_of_order) {
  time_event(
      [](const Sample& s, cl_event) {
        wait_until_done(s);
        read_back(s, s.queue);
      },
      profiling | any_order);
}

SCENARIO(waits_for_another_queue) {
  time_event([](const Sample& s, cl_event) {
    wait_until_done(s);
    read_back(s, s.new_queue(0));
  });
}

SCENARIO(is_held_by_user_event) {
  const Sample s(profiling);
  cl_event gate = clCreateUserEvent(s.context, nullptr);
  cl_event event = nullptr;
  clEnqueueNDRangeKernel(s.queue, s.kernel, 1, nullptr, &Sample::work_items, nullptr, 1, &gate,
                         &event);
  print_between(event, event);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(s.queue);
}

SCENARIO(reads_user_event) {
  const Sample s(profiling);
  cl_event gate = clCreateUserEvent(s.context, nullptr);
  clSetUserEventStatus(gate, CL_COMPLETE);
  print_between(gate, gate);
}

SCENARIO(spans_three_commands) {
  const Sample s(profiling);
  cl_event first = nullptr;
  cl_event last = nullptr;
  s.launch(&first);
  s.launch();
  s.launch(&last);
  clFinish(s.queue);
  print_between(first, last);
}

SCENARIO(launch_is_rejected) {
  const Sample s(0);
  time_on_host(s, [&] {
    clEnqueueNDRangeKernel(s.queue, s.kernel, 9, nullptr, &Sample::work_items, nullptr, 0, nullptr,
                           nullptr);
    clFinish(s.queue);
  });
}

SCENARIO(build_fails) {
  const Sample s(0);
  const char* source = "kernel void broken( {";
  cl_program program = clCreateProgramWithSource(s.context, 1, &source, nullptr, nullptr);
  std::printf("status %d\n", clBuildProgram(program, 1, &s.device, "", nullptr, nullptr));
}

SCENARIO(command_fails) {
  const Sample s(0);
  cl_event gate = clCreateUserEvent(s.context, nullptr);
  cl_event event = nullptr;
  clEnqueueNDRangeKernel(s.queue, s.kernel, 1, nullptr, &Sample::work_items, nullptr, 1, &gate,
                         &event);
  clSetUserEventStatus(gate, -5);
  std::printf("status %d\n", clWaitForEvents(1, &event));
}

SCENARIO(inherits_work) {
  const Sample s(0);
  for (int i = 0; i < 4; ++i) s.launch();
  time_on_host(s, [&] {
    s.launch();
    clFinish(s.queue);
  });
}

SCENARIO(keeps_a_set_of_events) {
  const Sample s(profiling, 1);
  std::vector<cl_event> events(20);
  for (cl_event& event : events) s.launch(&event);
  clFinish(s.queue);
}

SCENARIO(moves_data) {
  const Sample s(0);
  constexpr std::size_t size = Sample::buffer_size;
  std::array<char, size> host{};
  cl_mem other = clCreateBuffer(s.context, CL_MEM_READ_WRITE, size, nullptr, nullptr);
  clEnqueueWriteBuffer(s.queue, s.values, CL_FALSE, 0, size, host.data(), 0, nullptr, nullptr);
  clEnqueueCopyBuffer(s.queue, s.values, other, 0, 0, size, 0, nullptr, nullptr);
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region{16, 4, 1};
  clEnqueueReadBufferRect(s.queue, other, CL_TRUE, origin.data(), origin.data(), region.data(), 0,
                          0, 0, 0, host.data(), 0, nullptr, nullptr);
  void* const mapped = clEnqueueMapBuffer(s.queue, other, CL_TRUE, CL_MAP_READ, 0, size, 0, nullptr,
                                          nullptr, nullptr);
  clEnqueueUnmapMemObject(s.queue, other, mapped, 0, nullptr, nullptr);
  clFinish(s.queue);
}

SCENARIO(leaves_work_running) {
  const Sample s(0);
  s.launch();
  clFlush(s.queue);
  _exit(7);
}

SCENARIO(launches_from_threads) {
  const Sample s(0, 1);
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Sample own = s;
      own.queue = s.new_queue(profiling);
      for (int i = 0; i < 200; ++i) {
        cl_event event = nullptr;
        own.launch(&event);
        clWaitForEvents(1, &event);
        time_of(event, CL_PROFILING_COMMAND_START);
        time_of(event, CL_PROFILING_COMMAND_END);
        clReleaseEvent(event);
      }
    });
  }
}

/// Enough commands for their times to be collected while later ones are held back.
SCENARIO(long_queue_is_held) {
  const Sample s(0, 1000);
  cl_event gate = clCreateUserEvent(s.context, nullptr);
  for (int i = 0; i < 100; ++i) s.launch();
  clFinish(s.queue);
  clEnqueueBarrierWithWaitList(s.queue, 1, &gate, nullptr);
  for (int i = 0; i < 199; ++i) s.launch();
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(s.queue);
}

SCENARIO(counts_references_in_threads) {
  const Sample s(profiling);
  cl_event gate = clCreateUserEvent(s.context, nullptr);
  cl_event marker = nullptr;
  clEnqueueMarkerWithWaitList(s.queue, 1, &gate, &marker);
  cl_event event = nullptr;
  s.launch(&event);
  const auto count = [&] {
    cl_uint references = 0;
    clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, nullptr);
    return references;
  };
  const cl_uint first = count();
  std::atomic<bool> is_over = false;
  // Each of these queries makes gputrace look at the commands that it holds.
  std::thread other([&] {
    for (cl_uint unused = 0; !is_over;)
      clGetContextInfo(s.context, CL_CONTEXT_REFERENCE_COUNT, sizeof unused, &unused, nullptr);
  });
  int changes = 0;
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  while (std::chrono::steady_clock::now() < end) changes += count() != first ? 1 : 0;
  is_over = true;
  other.join();
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(s.queue);
  std::printf("changes %d\n", changes);
}

SCENARIO(looks_up_extension) {
  cl_platform_id platform = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR");
  time_event([](const Sample& s, cl_event /*event*/) { clFinish(s.queue); });
}

SCENARIO(long_loop) {
  constexpr int launches = 80'000;
  const Sample s(0, 1);
  for (int i = 1; i <= launches; ++i) {
    s.launch();
    if (i % 20 == 0) clFinish(s.queue);
  }
  const auto start = std::chrono::steady_clock::now();
  s.launch();
  clFinish(s.queue);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  // The sample has warmed up with one.
  std::printf("took %.5f ms\nlaunches %d\n", time.count(), launches + 2);
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
