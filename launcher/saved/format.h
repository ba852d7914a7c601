// The saved trace's records, as docs/trace-format.md describes them.
//
// The members' names below are the file's keys. A released format must stay readable, so a member
// that is renamed or added needs a conversion written out, and tests/traces holds each version.
#pragma once

#include <nlohmann/json.hpp>

#include "launcher/report/report.h"

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& to, const std::optional<Value>& from) {
    to = from ? json(*from) : json();
  }
  static void from_json(const json& from, std::optional<Value>& to) {
    to = from.is_null() ? std::nullopt : std::optional(from.get<Value>());
  }
};

namespace gputrace {

inline constexpr int trace_version = 1;
/// How every trace starts, once it is decompressed.
inline constexpr std::string_view trace_signature = R"({"format":"gputrace",)";
inline constexpr std::size_t longest_record = std::size_t{64} << 20U;

// NOLINTBEGIN(modernize-avoid-c-arrays,modernize-type-traits): in the library's macros
NLOHMANN_JSON_SERIALIZE_ENUM(Severity, {{Severity::error, "error"},
                                        {Severity::warning, "warning"},
                                        {Severity::note, "note"}})
NLOHMANN_JSON_SERIALIZE_ENUM(TimerKind, {{TimerKind::host_clock, "host-clock"},
                                         {TimerKind::cuda_event, "cuda-event"},
                                         {TimerKind::opencl_event, "opencl-event"}})
// NOLINTEND(modernize-avoid-c-arrays,modernize-type-traits)

inline void to_json(nlohmann::json& to, const Split& from) {
  for (const PartName& name : all_parts) to[std::string(name.key)] = from[name.part];
}

inline void from_json(const nlohmann::json& from, Split& to) {
  for (const PartName& name : all_parts) to[name.part] = from.value(std::string(name.key), 0.0);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line, function, module, address,
                                   function_address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Explanation, title, message, fix, split)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gap, kind, message, remedy, is_a_probe)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobProcess, host, pid, rank, job_size, clock_offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Conditions, samples, unknown_because, throttle_reasons,
                                   other_processes, lowest_sm_mhz, highest_sm_mhz)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, used_gpu, order_only, is_partial, processes, gaps,
                                   conditions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, rule, severity, count, timer_runs, explanation,
                                   location, relative_file, excerpt, printed, main_work,
                                   has_other_work, processes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimerSummary, kind, verdict, severity, name, start, stop,
                                   printed, split, first_split)

}  // namespace gputrace
