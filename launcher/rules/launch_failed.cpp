// A launch was rejected or faulted, or its kernel could not be loaded.
#include <fmt/format.h>

#include <map>
#include <set>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"
#include "launcher/timeline/failures.h"
#include "trace/cuda_status.h"

namespace gputrace::launch_failed {
namespace {

Explanation describe(const Failure& failure, const Location& from) {
  const std::string site = refer_to(failure.stack->site(), from);
  const std::string status = status_name(failure.status);
  const std::string_view check = words_for(failure).check_launch;
  if (failure.kind == Failure::Kind::faulted) {
    return {
        "a kernel faulted",
        fmt::format("The call at {} was the first to return {}. After that the GPU runs nothing.",
                    site, status),
        "run the program under compute-sanitizer to find the fault"};
  }
  if (failure.kind == Failure::Kind::unbuilt) {
    return {
        "a program failed to build",
        fmt::format("The build at {} returned {}, so none of its kernels can run.", site, status),
        "read the compiler's messages with clGetProgramBuildInfo and CL_PROGRAM_BUILD_LOG"};
  }
  if (failure.kind == Failure::Kind::aborted) {
    return {
        "a command failed",
        fmt::format("The command {}, enqueued at {}, ended with {}.", failure.name, site, status),
        "check the execution status of its event, and of those that it waits for"};
  }
  if (failure.api == Api::opencl) {
    return {"a command was rejected",
            fmt::format("{} at {} returned {}, and nothing ran.", failure.name, site, status),
            fmt::format("correct its arguments, and {}", check)};
  }
  if (trace::cuda_status::is_unloadable(failure.status)) {
    return {"a kernel could not be loaded",
            fmt::format("Loading {} at {} failed with {}, so no launch of it runs.",
                        failure.name.empty() ? "a kernel" : failure.name, site, status),
            fmt::format("build for this GPU and driver (nvcc -arch=native), and {}", check)};
  }
  return {
      "a launch was rejected",
      fmt::format("The launch at {} returned {}, and nothing ran.", site, status),
      fmt::format("correct its grid, block and shared-memory sizes or its stream, and {}", check)};
}

std::optional<Severity> judge_run(const MeasuredRun& run) {
  return run.failure != nullptr ? std::optional(Severity::error) : std::nullopt;
}

Objection judge(const Usage& usage) { return judge_each_run(usage, judge_run); }

Explanation explain(const Timer& timer, const Usage& /*usage*/, const MeasuredRun& run) {
  Explanation explanation = describe(*run.failure, *timer.stop);
  explanation.title += ", so the timer does not measure it";
  return explanation;
}

std::vector<Remark> remarks(const Facts& facts) {
  std::set<const Stack*> in_timers;
  for (const Timer& timer : facts.timers) {
    for (const MeasuredRun* run : timer.runs) {
      if (run->failure != nullptr) in_timers.insert(run->failure->stack);
    }
  }
  std::vector<Remark> found;
  std::map<std::pair<std::string, int>, std::size_t> by_site;
  for (const Timeline* timeline : facts.timelines) {
    for (const Failure& failure : timeline->failures) {
      if (in_timers.contains(failure.stack) || is_a_library_probing(failure)) continue;
      const Location& site = failure.stack->site();
      const auto [entry, is_new] = by_site.try_emplace({site.key(), failure.status}, found.size());
      if (is_new) found.push_back({&site, 0, describe(failure, site)});
      ++found[entry->second].count;
      found[entry->second].processes.insert(timeline->process);
    }
  }
  return found;
}

}  // namespace

extern const Rule rule{"launch-failed", judge, explain, nullptr, remarks};

}  // namespace gputrace::launch_failed
