// A stand-in for CUPTI that reports the fake driver's work. Like the real one it has one set of
// buffer callbacks and one subscriber, and holds a buffer back while any of its work is running.
#include <cupti.h>
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "tests/fakes/fake_driver.h"

namespace {

using Kind = fake::Submitted::Kind;

union Record {
  CUpti_ActivityKernel9 kernel;
  CUpti_ActivityMemcpy5 copy;
  CUpti_ActivityMemset4 memset;
  CUpti_ActivityAPI call;
};

struct Buffer {
  std::uint8_t* memory = nullptr;
  std::size_t size = 0;
  std::size_t used = 0;
  std::uint64_t complete_at = 0;
};

struct State {
  std::recursive_mutex mutex;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc deliver = nullptr;
  std::set<CUpti_ActivityKind> kinds;
  bool reports_calls = false;
  /// As in the real one, single functions cannot be chosen after their whole kind has been off, or
  /// CUPTI has been finalized.
  bool ignores_choice_of_calls = false;
  bool has_subscriber = false;
  std::uint32_t correlation = 0;
  std::vector<Buffer> buffers;
};

State& state() {
  static State& only = *new State;
  return only;
}

/// FAKE_CUPTI chooses a way to go wrong.
bool is_mode(std::string_view mode) {
  const char* const chosen = std::getenv("FAKE_CUPTI");
  return chosen != nullptr && chosen == mode;
}

/// In the mode "skewed", CUPTI's clock runs 2% fast.
std::uint64_t on_own_clock(std::uint64_t time) {
  static const std::uint64_t origin = fake::fake_now() - 1'000'000'000;
  return is_mode("skewed") ? time + (time - origin) / 50 : time;
}

template <class Layout>
Layout& add(CUpti_ActivityKind kind, std::uint64_t start, std::uint64_t end) {
  auto& buffers = state().buffers;
  if (buffers.empty() || buffers.back().used + sizeof(Record) > buffers.back().size) {
    std::size_t most_records = 0;
    Buffer& fresh = buffers.emplace_back();
    state().request(&fresh.memory, &fresh.size, &most_records);
  }
  Buffer& buffer = buffers.back();
  auto& record = *reinterpret_cast<Layout*>(buffer.memory + buffer.used);
  buffer.used += sizeof(Record);
  buffer.complete_at = std::max(buffer.complete_at, end);
  record.kind = kind;
  record.start = on_own_clock(start);
  record.end = on_own_clock(end);
  record.correlationId = state().correlation;
  return record;
}

void observe(const fake::Submitted* work, std::size_t count) {
  const std::scoped_lock lock(state().mutex);
  ++state().correlation;
  if (!state().kinds.contains(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) return;
  for (const auto [kind, start, end, blocks] : std::vector(work, work + count)) {
    if (kind == Kind::kernel) {
      auto& kernel = add<CUpti_ActivityKernel9>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, start, end);
      kernel.name = "spin";
      kernel.gridX = static_cast<std::int32_t>(blocks);
      kernel.gridY = kernel.gridZ = 1;
    } else if (kind == Kind::memset) {
      add<CUpti_ActivityMemset4>(CUPTI_ACTIVITY_KIND_MEMSET, start, end);
    } else {
      const auto other =
          kind == Kind::upload ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOD;
      add<CUpti_ActivityMemcpy5>(CUPTI_ACTIVITY_KIND_MEMCPY, start, end).copyKind =
          static_cast<std::uint8_t>(kind == Kind::download ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                                           : other);
    }
  }
  if (!state().reports_calls && !state().kinds.contains(CUPTI_ACTIVITY_KIND_DRIVER)) return;
  // The call lasts long enough that aligning the clocks cannot move its middle outside it.
  const std::uint64_t now = fake::fake_now() + 1000;
  while (fake::fake_now() < now + 1000) {
  }
  auto& call = add<CUpti_ActivityAPI>(CUPTI_ACTIVITY_KIND_DRIVER, now, now);
  call.cbid = CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel;
  call.threadId = static_cast<std::uint32_t>(pthread_self());
}

template <class Change>
CUptiResult change(const Change& apply) {
  const std::scoped_lock lock(state().mutex);
  apply();
  return CUPTI_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,readability-named-parameter)
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc, void*) {
  if (is_mode("busy") || state().has_subscriber) {
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  return change([] { state().has_subscriber = true; });
}
CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
  return change([] { state().has_subscriber = false; });
}
CUptiResult cuptiGetResultString(CUptiResult, const char** text) {
  return change([&] { *text = "CUPTI_ERROR_NOT_INITIALIZED"; });
}
CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, uint32_t id, const char** name) {
  return change(
      [&] { *name = id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ? "cuLaunchKernel" : "cuInit"; });
}
CUptiResult cuptiGetTimestamp(uint64_t* timestamp) {
  *timestamp = on_own_clock(fake::fake_now());
  return CUPTI_SUCCESS;
}
CUptiResult cuptiGetVersion(uint32_t* version) {
  const char* const chosen = std::getenv("FAKE_CUPTI_VERSION");
  *version = chosen != nullptr ? static_cast<uint32_t>(std::strtoul(chosen, nullptr, 10)) : 130001;
  return CUPTI_SUCCESS;
}
CUptiResult cuptiFinalize() {
  if (std::getenv("FAKE_CUPTI_LOG") != nullptr) std::fputs("CUPTI is finalized\n", stderr);
  return change([] {
    state().correlation = 0;
    state().reports_calls = false;
    state().ignores_choice_of_calls = true;
    state().kinds.clear();
    state().has_subscriber = false;
  });
}
CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, size_t*, void*) {
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig*,
                                                       uint32_t) {
  return CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED;
}
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc deliver) {
  fake::fake_observe(observe);
  return change([&] {
    state().request = request;
    state().deliver = deliver;
  });
}
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  return is_mode("broken") ? CUPTI_ERROR_NOT_INITIALIZED
                           : change([&] { state().kinds.insert(kind); });
}
/// Refuses to run beside a client of the older API.
extern "C" CUptiResult cuptiActivityEnable_v2(CUpti_SubscriberHandle, CUpti_ActivityKind, void*) {
  return state().kinds.empty() ? CUPTI_SUCCESS : CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  if (std::getenv("FAKE_CUPTI_LOG") != nullptr && kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
    std::fputs("CUPTI's kernels are disabled\n", stderr);
  return change([&] {
    state().kinds.erase(kind);
    if (kind == CUPTI_ACTIVITY_KIND_DRIVER) state().ignores_choice_of_calls = true;
  });
}
CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId, uint8_t enable) {
  return change([&] {
    state().reports_calls =
        enable != 0 && !state().ignores_choice_of_calls && !fake::fake_was_reset();
  });
}
CUptiResult cuptiActivityFlushAll(uint32_t forced) {
  return change([&] {
    std::erase_if(state().buffers, [&](const Buffer& buffer) {
      if (forced == 0 && buffer.complete_at > fake::fake_now()) return false;
      state().deliver(nullptr, 0, buffer.memory, buffer.size, buffer.used);
      return true;
    });
  });
}
CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t size, CUpti_Activity** record) {
  uint8_t* const next =
      *record == nullptr ? buffer : reinterpret_cast<uint8_t*>(*record) + sizeof(Record);
  if (next >= buffer + size) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t* dropped) {
  return change([&] { *dropped = is_mode("drops") ? 3 : 0; });
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,readability-named-parameter)
