#include "cupti_collector/range_profiler.h"

#include <cupti_result.h>
#include <dlfcn.h>

#include <algorithm>
#include <string_view>

#include "trace/plan.h"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

/// The parameters of a function, with the size by which CUPTI knows their version.
#define PARAMETERS(name, ...) \
  CUpti_##name##_Params { .structSize = CUpti_##name##_Params_STRUCT_SIZE, __VA_ARGS__ }

namespace gputrace::collector {

template <class Parameters>
bool RangeProfiler::call(const char* function, Parameters& parameters) {
  auto* const found = reinterpret_cast<CUptiResult (*)(Parameters*)>(dlsym(library_, function));
  const int result = found != nullptr ? found(&parameters) : trace::LaunchReport::no_range_profiler;
  if (status_ == CUPTI_SUCCESS) status_ = result;
  return result == CUPTI_SUCCESS;
}

RangeProfiler::RangeProfiler(void* library, CUcontext context, CUdevice device,
                             std::span<const char* const> counters)
    : library_(library) {
  auto start = PARAMETERS(Profiler_Initialize);
  auto chip = PARAMETERS(Device_GetChipName, .deviceIndex = static_cast<std::size_t>(device));
  auto available = PARAMETERS(Profiler_GetCounterAvailability, .ctx = context);
  if (!call("cuptiProfilerInitialize", start) || !call("cuptiDeviceGetChipName", chip) ||
      !call("cuptiProfilerGetCounterAvailability", available))
    return;
  std::vector<std::uint8_t> availability(available.counterAvailabilityImageSize);
  available.pCounterAvailabilityImage = availability.data();
  auto host =
      PARAMETERS(Profiler_Host_Initialize, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                 .pChipName = chip.pChipName, .pCounterAvailabilityImage = availability.data());
  if (!call("cuptiProfilerGetCounterAvailability", available) ||
      !call("cuptiProfilerHostInitialize", host))
    return;
  host_ = host.pHostObject;

  auto known = PARAMETERS(Profiler_Host_GetBaseMetrics, .pHostObject = host.pHostObject,
                          .metricType = CUPTI_METRIC_TYPE_COUNTER);
  if (!call("cuptiProfilerHostGetBaseMetrics", known)) return;
  const std::span all(known.ppMetricNames, known.numMetrics);
  for (const std::string_view counter : counters) {
    if (std::ranges::count(all, counter) > 0) metrics_.push_back(std::string(counter) + ".sum");
  }
  for (const std::string& metric : metrics_) names_.push_back(metric.c_str());

  auto added = PARAMETERS(Profiler_Host_ConfigAddMetrics, .pHostObject = host.pHostObject,
                          .ppMetricNames = names_.data(), .numMetrics = names_.size());
  auto size = PARAMETERS(Profiler_Host_GetConfigImageSize, .pHostObject = host.pHostObject);
  if (!call("cuptiProfilerHostConfigAddMetrics", added) ||
      !call("cuptiProfilerHostGetConfigImageSize", size))
    return;
  configuration_.resize(size.configImageSize);
  auto image =
      PARAMETERS(Profiler_Host_GetConfigImage, .pHostObject = host.pHostObject,
                 .configImageSize = configuration_.size(), .pConfigImage = configuration_.data());
  call("cuptiProfilerHostGetConfigImage", image);
}

// The profiler is enabled only around the launch, so that it never outlives its context.
std::map<std::string, double> RangeProfiler::count(CUcontext context,
                                                   const std::function<void()>& launch) {
  auto enabled = PARAMETERS(RangeProfiler_Enable, .ctx = context);
  if (status_ != 0 || !call("cuptiRangeProfilerEnable", enabled)) {
    launch();
    return {};
  }
  CUpti_RangeProfiler_Object* const profiler = enabled.pRangeProfilerObject;
  auto size = PARAMETERS(RangeProfiler_GetCounterDataSize, .pRangeProfilerObject = profiler,
                         .pMetricNames = names_.data(), .numMetrics = names_.size(),
                         .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1);
  const bool has_size = call("cuptiRangeProfilerGetCounterDataSize", size);
  std::vector<std::uint8_t> data(size.counterDataSize);
  auto cleared =
      PARAMETERS(RangeProfiler_CounterDataImage_Initialize, .pRangeProfilerObject = profiler,
                 .counterDataSize = data.size(), .pCounterData = data.data());
  auto configured =
      PARAMETERS(RangeProfiler_SetConfig, .pRangeProfilerObject = profiler,
                 .configSize = configuration_.size(), .pConfig = configuration_.data(),
                 .counterDataImageSize = data.size(), .pCounterDataImage = data.data(),
                 .range = CUPTI_AutoRange, .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = 1,
                 .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
  auto started = PARAMETERS(RangeProfiler_Start, .pRangeProfilerObject = profiler);
  const bool has_started =
      has_size && call("cuptiRangeProfilerCounterDataImageInitialize", cleared) &&
      call("cuptiRangeProfilerSetConfig", configured) && call("cuptiRangeProfilerStart", started);
  launch();

  auto stopped = PARAMETERS(RangeProfiler_Stop, .pRangeProfilerObject = profiler);
  auto decoded = PARAMETERS(RangeProfiler_DecodeData, .pRangeProfilerObject = profiler);
  const bool has_data = has_started && call("cuptiRangeProfilerStop", stopped) &&
                        call("cuptiRangeProfilerDecodeData", decoded);
  auto disabled = PARAMETERS(RangeProfiler_Disable, .pRangeProfilerObject = profiler);
  call("cuptiRangeProfilerDisable", disabled);

  std::vector<double> values(names_.size());
  auto evaluated = PARAMETERS(Profiler_Host_EvaluateToGpuValues,
                              .pHostObject = static_cast<CUpti_Profiler_Host_Object*>(host_),
                              .pCounterDataImage = data.data(), .counterDataImageSize = data.size(),
                              .ppMetricNames = names_.data(), .numMetrics = names_.size(),
                              .pMetricValues = values.data());
  if (!has_data || !call("cuptiProfilerHostEvaluateToGpuValues", evaluated)) return {};
  std::map<std::string, double> sums;
  for (std::size_t i = 0; i < values.size(); ++i)
    sums[metrics_[i].substr(0, metrics_[i].find('.'))] = values[i];
  return sums;
}

}  // namespace gputrace::collector

#else  // The headers of CUDA 12.5 and earlier lack the range profiler.

namespace gputrace::collector {

RangeProfiler::RangeProfiler(void* library, CUcontext /*context*/, CUdevice /*device*/,
                             std::span<const char* const> /*counters*/)
    : library_(library), status_(trace::LaunchReport::no_range_profiler) {}

std::map<std::string, double> RangeProfiler::count(CUcontext /*context*/,
                                                   const std::function<void()>& launch) {
  launch();
  return {};
}

}  // namespace gputrace::collector

#endif
