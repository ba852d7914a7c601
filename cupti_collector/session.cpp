#include "cupti_collector/session.h"

#include <algorithm>
#include <array>
#include <utility>

namespace gputrace::collector {
namespace {

constexpr std::array work_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
                                CUPTI_ACTIVITY_KIND_OVERHEAD};

void ignore_callback(void* /*data*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
                     const void* /*details*/) {}

}  // namespace

Session::Session(const Cupti& cupti, ActivityWriter& writer) : cupti_(cupti), writer_(writer) {
  instance = this;
}

void Session::take_cupti(bool program_subscribes, trace::CuptiClock clock) {
  const std::scoped_lock lock(mutex_);
  if (is_recording_ || has_failed_ || !(program_subscribes || is_free_of_other_tools())) return;
  attach(clock);
}

void Session::attach(trace::CuptiClock clock) {
  is_detached_ = false;
  writer_.use_clock(cupti_, clock);
  promise_zeroed_buffers(true);
  is_recording_ = check(cupti_.register_callbacks(lend_buffer, read_buffer),
                        "cuptiActivityRegisterCallbacks") &&
                  (is_paused_ || (enable_work() && enable_submitting_calls(true)));
}

void Session::hand_over() {
  const std::scoped_lock lock(mutex_);
  writer_.notice(trace::NoticeKind::cupti_handed_over);
  if (std::exchange(is_recording_, false)) {
    if (!is_paused_) disable_records();
    if (std::exchange(watches_managed_memory_, false))
      cupti_.disable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
    cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    promise_zeroed_buffers(false);
  }
  // A pause for sampling ends here. A pause outside the recording window continues.
  if (std::exchange(is_sampling_, false)) is_paused_ = false;
  was_handed_over_ = true;
  ignores_choice_of_calls_ = true;
}

void Session::pause(bool is_paused) {
  const std::scoped_lock lock(mutex_);
  set_paused(is_paused);
}

trace::CuptiState Session::switch_to(trace::CuptiState state) {
  using enum trace::CuptiState;
  const std::scoped_lock lock(mutex_);
  if (was_handed_over_ || has_failed_) state = recording;
  if (state == detached && !cupti_.can_pause) {
    detach();
    if (!is_detached_) state = recording;
  }
  is_sampling_ = state != recording;
  set_paused(is_sampling_);
  if (state == detached) detach();
  if (state == recording && is_detached_ && !was_handed_over_ && !has_failed_) {
    attach(nullptr);
    if (has_asked_for_managed_memory_) enable_managed_memory();
  }
  if (state == recording) return recording;
  return is_detached_ ? detached : paused;
}

void Session::detach() {
  if (!is_recording_ || cupti_.finalize == nullptr || watches_managed_memory_) return;
  // A buffer that CUPTI keeps through a flush shows that work is still running.
  buffers_.mark_lent();
  if (cupti_.flush(0) != CUPTI_SUCCESS || buffers_.any_marked()) return;
  cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  is_detached_ = cupti_.finalize() == CUPTI_SUCCESS;
  is_recording_ = !is_detached_;
  if (is_detached_) ignores_choice_of_calls_ = true;
}

void Session::set_paused(bool is_paused) {
  if (std::exchange(is_paused_, is_paused) == is_paused || !is_recording_) return;
  if (is_paused) {
    disable_records();
  } else {
    // The calls come before the work, so that no other thread's work is recorded without its call.
    if (check(cupti_.enable(CUPTI_ACTIVITY_KIND_OVERHEAD), "cuptiActivityEnable") &&
        enable_submitting_calls(true))
      enable_work();
  }
}

bool Session::enable_work() {
  const auto enable = [this](CUpti_ActivityKind kind) {
    return check(cupti_.enable(kind), "cuptiActivityEnable");
  };
  return std::ranges::all_of(work_kinds, enable);
}

void Session::disable_records() {
  for (const CUpti_ActivityKind kind : work_kinds) cupti_.disable(kind);
  enable_submitting_calls(false);
}

void Session::watch_managed_memory() {
  const std::scoped_lock lock(mutex_);
  if ((is_recording_ || is_detached_) && !std::exchange(has_asked_for_managed_memory_, true))
    enable_managed_memory();
}

// Many systems do not offer these counters. Migration then counts as the kernel's own time.
void Session::enable_managed_memory() {
  if (!is_recording_) return;
  CUpti_ActivityUnifiedMemoryCounterConfig faults{
      .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
      .kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
      .enable = 1};
  watches_managed_memory_ =
      cupti_.configure_managed_memory(&faults, 1) == CUPTI_SUCCESS &&
      cupti_.enable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) == CUPTI_SUCCESS;
}

bool Session::flush() {
  const std::scoped_lock lock(mutex_);
  if (!is_recording_ || has_failed_) return true;
  writer_.compare_clocks(cupti_);
  if (!buffers_.mark_lent()) return true;
  // A forced flush would return running kernels without their times, and never again.
  return !check(cupti_.flush(0), "cuptiActivityFlushAll") || !buffers_.any_marked();
}

/// The way to detect another tool is to try to subscribe. Recording itself needs no subscription.
bool Session::is_free_of_other_tools() {
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult result = cupti_.subscribe(&subscriber, ignore_callback, nullptr);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    writer_.notice(trace::NoticeKind::cupti_busy);
    return false;
  }
  if (result == CUPTI_SUCCESS) cupti_.unsubscribe(subscriber);
  return check(result, "cuptiSubscribe");
}

void Session::promise_zeroed_buffers(bool zeroed) const {
  std::uint8_t value = zeroed ? 1 : 0;
  std::size_t size = sizeof value;
  cupti_.set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &value);
}

bool Session::check(CUptiResult result, const char* what) {
  if (result == CUPTI_SUCCESS) return true;
  const char* name = "an unknown error";
  cupti_.result_string(result, &name);
  writer_.notice(trace::NoticeKind::cupti_error, result, std::string(what) + " returned " + name);
  has_failed_ = true;
  return false;
}

bool Session::enable_submitting_calls(bool enabled) {
  if (enabled)
    records_all_calls_ = ignores_choice_of_calls_ || cupti_.enable_driver_function == nullptr;
  if (!records_all_calls_) {
    for (CUpti_CallbackId id = 0; id < cupti_.driver_submits.size(); ++id) {
      if (cupti_.driver_submits[id]) cupti_.enable_driver_function(id, enabled ? 1 : 0);
    }
    return true;
  }
  // Record all calls, and let the writer drop those that submit no work. A driver call made by the
  // runtime then has only the runtime's record.
  const auto set = [&](CUpti_ActivityKind kind) {
    return check((enabled ? cupti_.enable : cupti_.disable)(kind), "cuptiActivityEnable");
  };
  return set(CUPTI_ACTIVITY_KIND_DRIVER) && set(CUPTI_ACTIVITY_KIND_RUNTIME);
}

void Session::lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  const BufferPool::Buffer lent = instance->buffers_.lend();
  *buffer = lent.data();
  *size = lent.size();
  *most_records = 0;
}

void Session::read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t size, std::size_t used) {
  if (buffer == nullptr) return;
  instance->writer_.write_buffer(instance->cupti_, buffer, used);
  instance->buffers_.take_back({buffer, size}, used);
}

}  // namespace gputrace::collector
