// gputrace's use of CUPTI's activity API.
#pragma once

#include <atomic>

#include "cupti_collector/activity_writer.h"
#include "cupti_collector/buffer_pool.h"

namespace gputrace::collector {

/// There is one per process, and it is never destroyed: CUPTI may call back at any time.
class Session {
 public:
  Session(const Cupti& cupti, ActivityWriter& writer);

  /// As trace::Collector describes them. On failure the trace says why.
  void take_cupti(bool program_subscribes, trace::CuptiClock clock);
  void hand_over();
  void pause(bool is_paused);
  void watch_managed_memory();
  void note_context_end() { ignores_choice_of_calls_ = true; }
  /// Returns the state that it has reached.
  trace::CuptiState switch_to(trace::CuptiState state);
  /// Writes out finished work. Returns whether nothing is still running.
  bool flush();

 private:
  bool check(CUptiResult result, const char* what);
  bool is_free_of_other_tools();
  void attach(trace::CuptiClock clock);
  void detach();
  void set_paused(bool is_paused);
  void enable_managed_memory();
  void promise_zeroed_buffers(bool zeroed) const;
  bool enable_work();
  void disable_records();
  bool enable_submitting_calls(bool enabled);
  static void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records);
  static void read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                          std::size_t size, std::size_t used);

  /// CUPTI's buffer callbacks carry no user data.
  static inline Session* instance = nullptr;

  Cupti cupti_;
  ActivityWriter& writer_;
  BufferPool buffers_;
  std::mutex mutex_;
  bool is_recording_ = false;
  bool is_paused_ = false;
  bool is_sampling_ = false;
  bool is_detached_ = false;
  /// Enabling single API functions records nothing once CUPTI has been finalized, a context has
  /// been destroyed, or a profiler has enabled or disabled whole kinds of call.
  std::atomic<bool> ignores_choice_of_calls_ = false;
  bool records_all_calls_ = false;
  bool was_handed_over_ = false;
  bool has_failed_ = false;
  bool has_asked_for_managed_memory_ = false;
  bool watches_managed_memory_ = false;
};

}  // namespace gputrace::collector
