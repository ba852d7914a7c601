// Replays OpenCL's calls through the ordering model. A command with an event becomes its work
// between two marks, which is what a CUDA program would have written.
#pragma once

#include "launcher/timeline/builder.h"
#include "launcher/timeline/device_clock.h"
#include "launcher/timeline/event_lives.h"
#include "launcher/timeline/opencl_queue.h"
#include "launcher/timeline/timestamp_pairs.h"

namespace gputrace {

class OpenClReplay {
 public:
  using Call = trace::ThreadCall;

  explicit OpenClReplay(TimelineBuilder& builder);

  void take(const Call& call);
  void finish();

 private:
  struct Event {
    /// Both null for a user event. `start` is made when it is first needed.
    Mark* start = nullptr;
    Mark* stop = nullptr;
    WorkIndex first_work = 0;
    std::uint16_t holder = 0;
    bool is_untimed = false;
    bool was_found_not_ready = false;
    const Failure* failure = nullptr;
    const trace::CommandTimes* times = nullptr;
  };
  struct Rejection {
    const Failure* failure = nullptr;
    std::uint16_t holder = 0;
  };

  OpenClQueue& queue_of(const Call& call);
  void enqueue(const Call& call);
  void name_events_until(Nanos time);
  void release(trace::Handle handle);
  /// What a call that uses the event waits for.
  Frontier past_of(trace::Handle handle, const Call& call);
  void read_timestamp(const Call& call);
  void describe(Event& event, const Call& call, Reading& reading);

  TimelineBuilder& builder_;
  Ordering& ordering_ = builder_.timeline.ordering;
  ContextId context_ = ordering_.add_context();
  std::unordered_map<trace::Handle, OpenClQueue> queues_;
  std::unordered_map<trace::Handle, Event> events_;
  /// By the end of their calls. Until then another thread may be releasing the same handle.
  std::multimap<Nanos, std::pair<Call, Event>> unnamed_events_;
  EventLives lives_;
  /// For each thread.
  std::unordered_map<std::uint32_t, Frontier> wait_lists_;
  std::unordered_map<std::uint32_t, Rejection> last_rejections_;
  std::unordered_map<std::uint32_t, const trace::CommandTimes*> times_by_command_;
  std::vector<EndedCommand> ended_;
  std::vector<TimestampRead> reads_;
};

}  // namespace gputrace
