// Which of the hardware's counters are read for a launch, and the bytes and operations that they
// come to.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "cupti_collector/cupti_library.h"
#include "cupti_collector/range_profiler.h"
#include "trace/environment.h"

namespace gputrace::collector {
namespace {

using trace::Precision;
using Sums = std::map<std::string, double>;

/// A counter, and the work that each of its events stands for.
struct Counter {
  const char* name;
  double work;
  Precision precision{};
};

/// No counter sees all traffic: bulk copies bypass L1, and cache hits never reach DRAM.
constexpr auto traffic = std::to_array<Counter>(
    {{"dram__bytes", 1}, {"l1tex__t_bytes", 1}, {"lts__t_sectors_srcunit_tex", 32}});
constexpr Counter shared_traffic{"l1tex__data_pipe_lsu_wavefronts_mem_shared", 128};
constexpr Counter instructions{"smsp__thread_inst_executed_pred_on", 2};
constexpr const char* duration = "gpu__time_duration";

/// A fused multiply-add counts in two of these, as 2 FLOPs. An fp16 instruction handles two values.
constexpr auto plain_arithmetic = std::to_array<Counter>({
    {"smsp__sass_thread_inst_executed_op_fp64_pred_on", 1, Precision::fp64},
    {"smsp__sass_thread_inst_executed_op_dfma_pred_on", 1, Precision::fp64},
    {"smsp__sass_thread_inst_executed_op_fp32_pred_on", 1, Precision::fp32},
    {"smsp__sass_thread_inst_executed_op_ffma_pred_on", 1, Precision::fp32},
    {"smsp__sass_thread_inst_executed_op_fp16_pred_on", 2, Precision::fp16},
    {"smsp__sass_thread_inst_executed_op_hfma_pred_on", 2, Precision::fp16},
});

/// Each architecture has some of these.
constexpr auto tensor_arithmetic = std::to_array<Counter>({
    {"sm__ops_path_tensor_src_fp64", 1, Precision::fp64},
    {"sm__ops_path_tensor_src_tf32_dst_fp32", 1, Precision::tf32},
    {"sm__ops_path_tensor_src_bf16_dst_fp32", 1, Precision::bf16},
    {"sm__ops_path_tensor_src_fp16", 1, Precision::fp16},
    {"sm__ops_path_tensor_src_fp16_dst_fp16", 1, Precision::fp16},
    {"sm__ops_path_tensor_src_fp16_dst_fp32", 1, Precision::fp16},
    {"sm__ops_path_tensor_src_fp16_bf16_tf32_dst_fp32", 1, Precision::fp16},
    {"sm__ops_path_tensor_src_fp8", 1, Precision::fp8},
    {"sm__ops_path_tensor_src_fp8_dst_fp16", 1, Precision::fp8},
    {"sm__ops_path_tensor_src_fp8_dst_fp32", 1, Precision::fp8},
    {"sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp16", 1, Precision::fp8},
    {"sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp32", 1, Precision::fp8},
    {"sm__ops_path_tensor_src_fp4_fp6_dst_fp16", 1, Precision::fp8},
    {"sm__ops_path_tensor_src_fp4_fp6_dst_fp32", 1, Precision::fp8},
    {"sm__ops_path_tensor_src_fp4_dst_fp32", 1, Precision::fp4},
    {"sm__ops_path_tensor_src_int8", 1, Precision::int8},
    {"sm__ops_path_tensor_src_int4", 1, Precision::other},
    {"sm__ops_path_tensor_src_int1", 1, Precision::other},
});

std::vector<const char*> all_counters() {
  std::vector names{duration, shared_traffic.name, instructions.name};
  for (const auto some : std::initializer_list<std::span<const Counter>>{traffic, plain_arithmetic,
                                                                         tensor_arithmetic}) {
    for (const Counter& counter : some) names.push_back(counter.name);
  }
  return names;
}

double work_in(const Sums& sums, const Counter& counter) {
  const auto sum = sums.find(counter.name);
  return sum != sums.end() ? sum->second * counter.work : 0;
}

void add_arithmetic(const Sums& sums, trace::LaunchReport& report) {
  // Below this share of FLOPs it is an integer kernel, and the program may count any instruction.
  constexpr double least_share_of_floats = 0.025;
  const auto was_read = [&](const Counter& counter) { return sums.contains(counter.name); };
  if (!std::ranges::all_of(plain_arithmetic, was_read) ||
      std::ranges::none_of(tensor_arithmetic, was_read))
    return;
  double largest = 0;
  for (const auto some :
       std::initializer_list<std::span<const Counter>>{plain_arithmetic, tensor_arithmetic}) {
    for (const Counter& counter : some) {
      const double flops = work_in(sums, counter);
      report.flops.amount += flops;
      if (flops <= largest) continue;
      largest = flops;
      report.precision = counter.precision;
    }
  }
  const double any = work_in(sums, instructions);
  report.flops.most = report.flops.amount < least_share_of_floats * any ? any : report.flops.amount;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void gputrace_count_launch(
    const trace::CollectorHost* host, const trace::CountedLaunch* counted,
    trace::LaunchReport* report) {
  const auto launch = [&] { counted->launch(counted->argument); };
  std::string problem;
  static void* const library =
      find_library(*host, std::getenv(environment::counting_cupti), problem);
  if (library == nullptr) {
    report->status = trace::LaunchReport::no_range_profiler;
    return launch();
  }
  static auto& profilers = *new std::map<int, RangeProfiler>;
  auto* const context = static_cast<CUcontext>(counted->context);
  RangeProfiler& profiler =
      profilers.try_emplace(counted->device, library, context, counted->device, all_counters())
          .first->second;
  const Sums sums = profiler.count(context, launch);
  report->status = profiler.status();
  // A launch that failed, or that CUPTI passed over, gives NaN.
  const double length = work_in(sums, {duration, 1});
  if (!(length > 0)) return;
  report->length = static_cast<trace::Nanos>(length);
  for (const Counter& counter : traffic)
    report->bytes.amount = std::max(report->bytes.amount, work_in(sums, counter));
  report->bytes.most = std::max(report->bytes.amount, work_in(sums, shared_traffic));
  add_arithmetic(sums, *report);
}

}  // namespace gputrace::collector
