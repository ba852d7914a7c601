#include "libinterpose/verify/launches.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "libinterpose/cublas/products.h"
#include "libinterpose/cuda/collector_link.h"
#include "libinterpose/cuda/driver.h"
#include "libinterpose/cuda/record.h"
#include "libinterpose/verify/cuda_work.h"
#include "trace/environment.h"

namespace gputrace::interpose::verify {
namespace {

namespace driver = cuda::driver;

struct Launches {
  std::mutex mutex;
  /// How many there have been, by stack and blocks.
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t> counts;
  /// Blocks other threads' launches while counters are read, since their kernels would count too.
  std::shared_mutex turn;
};

Launches& launches() {
  static Launches& only = *new Launches;
  return only;
}

std::uint64_t name_launch(const cuda::Invocation& invocation, const Recorder& recorder) {
  const std::uint64_t stack = fingerprint_at(invocation.caller, recorder);
  const std::uint32_t blocks = trace::saturated(invocation.launch().blocks);
  const std::scoped_lock lock(launches().mutex);
  return trace::Fingerprint::of_launch(stack, blocks, launches().counts[{stack, blocks}]++);
}

/// Reads pieces that are spread over the matrix, and fall on different columns of it.
bool seems_all_zeros(const cublas::Matrix& matrix) {
  static constinit driver::Query<void*, CUdeviceptr, std::size_t> copy("cuMemcpyDtoH_v2");
  constexpr std::uint64_t pieces = 61;
  std::array<char, 1024> piece{};
  const std::uint64_t size = std::min<std::uint64_t>(piece.size(), matrix.bytes);
  for (std::uint64_t i = 0; i <= pieces && size > 0; ++i) {
    if (!copy(piece.data(), matrix.address + (matrix.bytes - size) / pieces * i, size) ||
        std::ranges::any_of(piece, [](char byte) { return byte != 0; }))
      return false;
  }
  return size > 0;
}

}  // namespace

CUresult inspect_launch(const cuda::Invocation& invocation, const trace::Call& call,
                        Recorder& recorder) {
  trace::LaunchReport report{name_launch(invocation, recorder)};
  CUresult result = CUDA_SUCCESS;
  auto launch = [&] { result = cuda::record(invocation, call, recorder); };
  Visit visit(report.fingerprint);
  if (visit) cuda_work::wait(visit);
  if (!visit || visit.outcome != trace::PlaceOutcome::done) {
    const std::shared_lock turn(launches().turn);
    launch();
    return result;
  }

  const std::scoped_lock turn(launches().turn);
  report.has_zero_input = visit.asks_for(trace::action::sample_inputs) &&
                          cublas::current_product != nullptr &&
                          std::ranges::any_of(cublas::current_product->inputs, seems_all_zeros);
  if (visit.asks_for(trace::action::read_counters)) {
    trace::CountedLaunch counted{
        .launch = [](void* own) { (*static_cast<decltype(launch)*>(own))(); }, .argument = &launch};
    CUcontext context = nullptr;
    driver::current_context(&context);
    counted.context = context;
    driver::current_device(&counted.device);
    cuda::count_launch(counted, report);
  } else {
    launch();
  }
  append_to(environment::launch_reports, {reinterpret_cast<const char*>(&report), sizeof report});
  return result;
}

}  // namespace gputrace::interpose::verify
