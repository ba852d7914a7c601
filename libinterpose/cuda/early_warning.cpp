#include "libinterpose/cuda/early_warning.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <string>

#include "libinterpose/loader/modules.h"
#include "libinterpose/process.h"
#include "libinterpose/stack/key_table.h"
#include "libinterpose/stack/unwind.h"
#include "trace/cuda_status.h"
#include "trace/environment.h"
#include "trace/library_code.h"

namespace gputrace::interpose::cuda::early_warning {
namespace {

struct Site {
  /// Tells sites apart by their return addresses.
  std::uint64_t key = 0;
  std::array<char, 400> warning{};
  bool warned = false;
};

struct Failure {
  trace::Handle start = 0;
  trace::Handle stop = 0;
  trace::Id stack = 0;
  Site* site = nullptr;
};

// Beyond these limits, failures appear only in the report.
std::array<Site, 64> sites;
std::array<Failure, 256> failures;
std::atomic<std::size_t> failure_count = 0;
std::mutex mutex;
/// The failures are this process's. A forked child must not repeat them, or take the mutex.
std::atomic<pid_t> owner = 0;

/// The first few callers, in the form that addr2line takes. Without symbols there is no telling
/// which of them are a statically linked runtime.
std::string describe(std::span<const NativeFrame> frames) {
  std::string text;
  int shown = 0;
  for (const NativeFrame& frame : frames) {
    const link_map* const module = module_at(frame.address);
    if (module == nullptr) continue;
    const char* const name = *module->l_name != '\0' ? module->l_name : program_invocation_name;
    const std::string_view base = basename(name);
    if (base.starts_with("libcudart")) continue;
    if (shown == 3 || (shown > 0 && trace::is_c_library(base))) break;
    std::array<char, 80> place{};
    std::snprintf(place.data(), place.size(), "%s%.40s+%#lx", shown++ > 0 ? " < " : "",
                  basename(name), frame.address - 1 - module->l_addr);
    text += place.data();
  }
  return text;
}

Site* site_of(int status, const CallSite& caller) {
  std::array<NativeFrame, 8> buffer{};
  const auto frames = unwind(caller, buffer);
  std::uint64_t key = mix(0, static_cast<std::uint64_t>(status));
  for (const NativeFrame& frame : frames) key = mix(key, frame.address);
  auto* const site = std::ranges::find_if(
      sites, [&](const Site& other) { return other.key == key || other.key == 0; });
  if (site == sites.end()) return nullptr;
  if (site->key == key) return site;
  site->key = key;
  std::string name(trace::cuda_status::find(status).name);
  if (name.empty()) name = "error " + std::to_string(status);
  std::snprintf(site->warning.data(), site->warning.size(),
                "gputrace: warning: cudaEventElapsedTime returned %s and wrote no time%s (%s)\n",
                name.c_str(),
                status == trace::cuda_status::not_ready ? "; wait for the stop event first" : "",
                describe(frames).c_str());
  return site;
}

void warn(Site* site) {
  if (site == nullptr || site->warned || std::getenv(environment::quiet) != nullptr) return;
  site->warned = true;
  say(site->warning.data());
}

/// Removes the failures that `matches` accepts.
template <class Predicate>
void settle(const Predicate& matches) {
  if (failure_count.load(std::memory_order_relaxed) == 0 || owner != getpid()) return;
  const std::scoped_lock lock(mutex);
  const std::span pending(failures.data(), failure_count);
  failure_count = static_cast<std::size_t>(std::remove_if(pending.begin(), pending.end(), matches) -
                                           pending.begin());
}

}  // namespace

void interval_read(const trace::Call& call, const CallSite& caller) {
  const auto same_events = [&](const Failure& failure) {
    return failure.start == call.queue && failure.stop == call.object;
  };
  if (call.status == 0) {
    settle(same_events);
    return;
  }
  pid_t first = 0;
  if (!owner.compare_exchange_strong(first, getpid()) && first != getpid()) return;
  if (call.status == trace::cuda_status::shutting_down) return;

  const std::scoped_lock lock(mutex);
  const bool is_pending = std::ranges::any_of(
      std::span(failures.data(), failure_count),
      [&](const Failure& failure) { return same_events(failure) && failure.stack == call.stack; });
  if (is_pending) return;
  Site* const site = site_of(call.status, caller);
  if (call.status != trace::cuda_status::not_ready) {
    warn(site);  // No retry can mend it.
  } else if (failure_count < failures.size()) {
    failures[failure_count++] = {call.queue, call.object, call.stack, site};
  }
}

void event_replaced(trace::Handle event) {
  settle([&](const Failure& failure) {
    const bool is_final = failure.start == event || failure.stop == event;
    if (is_final) warn(failure.site);
    return is_final;
  });
}

void process_ends() {
  if (owner != getpid() || !mutex.try_lock()) return;
  for (const Failure& failure : std::span(failures.data(), failure_count)) warn(failure.site);
  mutex.unlock();
}

}  // namespace gputrace::interpose::cuda::early_warning
