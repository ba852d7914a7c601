// The fake CUPTI's range profiler. By its counters, a kernel moves 1 GB and does 4 GFLOP in each
// millisecond. With FAKE_CUPTI=no_counters, the user may not read them.
#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tests/fakes/fake_driver.h"

namespace {

/// For each nanosecond.
const std::map<std::string, double>& counters() {
  static const std::map<std::string, double> all{
      {"gpu__time_duration", 1},
      {"dram__bytes", 1000},
      {"l1tex__t_bytes", 400},
      {"smsp__sass_thread_inst_executed_op_fp64_pred_on", 0},
      {"smsp__sass_thread_inst_executed_op_dfma_pred_on", 0},
      {"smsp__sass_thread_inst_executed_op_fp32_pred_on", 2500},
      {"smsp__sass_thread_inst_executed_op_ffma_pred_on", 1500},
      {"smsp__sass_thread_inst_executed_op_fp16_pred_on", 0},
      {"smsp__sass_thread_inst_executed_op_hfma_pred_on", 0},
      {"sm__ops_path_tensor_src_fp16", 0}};
  return all;
}

double nanoseconds = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,readability-named-parameter)
#define SUCCEEDS(function, name) \
  CUptiResult function(CUpti_##name##_Params*) { return CUPTI_SUCCESS; }
SUCCEEDS(cuptiDeviceGetChipName, Device_GetChipName)
SUCCEEDS(cuptiProfilerGetCounterAvailability, Profiler_GetCounterAvailability)
SUCCEEDS(cuptiProfilerHostInitialize, Profiler_Host_Initialize)
SUCCEEDS(cuptiProfilerHostConfigAddMetrics, Profiler_Host_ConfigAddMetrics)
SUCCEEDS(cuptiProfilerHostGetConfigImageSize, Profiler_Host_GetConfigImageSize)
SUCCEEDS(cuptiProfilerHostGetConfigImage, Profiler_Host_GetConfigImage)
SUCCEEDS(cuptiRangeProfilerEnable, RangeProfiler_Enable)
SUCCEEDS(cuptiRangeProfilerDisable, RangeProfiler_Disable)
SUCCEEDS(cuptiRangeProfilerGetCounterDataSize, RangeProfiler_GetCounterDataSize)
SUCCEEDS(cuptiRangeProfilerCounterDataImageInitialize, RangeProfiler_CounterDataImage_Initialize)
SUCCEEDS(cuptiRangeProfilerSetConfig, RangeProfiler_SetConfig)
SUCCEEDS(cuptiRangeProfilerDecodeData, RangeProfiler_DecodeData)

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params*) {
  const char* const mode = std::getenv("FAKE_CUPTI");
  return mode != nullptr && std::string_view(mode) == "no_counters"
             ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
             : CUPTI_SUCCESS;
}
CUptiResult cuptiProfilerHostGetBaseMetrics(CUpti_Profiler_Host_GetBaseMetrics_Params* asked) {
  static std::vector<const char*> names;
  names.clear();
  for (const auto& [name, rate] : counters()) names.push_back(name.c_str());
  asked->ppMetricNames = names.data();
  asked->numMetrics = names.size();
  return CUPTI_SUCCESS;
}
CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params*) {
  fake::fake_observe([](const fake::Submitted* work, std::size_t) {
    nanoseconds = static_cast<double>(work->end - work->start);
  });
  return CUPTI_SUCCESS;
}
CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params*) {
  fake::fake_observe(nullptr);
  return CUPTI_SUCCESS;
}
CUptiResult cuptiProfilerHostEvaluateToGpuValues(
    CUpti_Profiler_Host_EvaluateToGpuValues_Params* asked) {
  for (std::size_t i = 0; i < asked->numMetrics; ++i) {
    const std::string metric = asked->ppMetricNames[i];
    asked->pMetricValues[i] = nanoseconds * counters().at(metric.substr(0, metric.find(".sum")));
  }
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,readability-named-parameter)
#endif
