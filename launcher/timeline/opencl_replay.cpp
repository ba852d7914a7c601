#include "launcher/timeline/opencl_replay.h"

#include "trace/opencl_status.h"

namespace gputrace {

using trace::Op;
namespace flag = trace::flag;

namespace {

/// NVIDIA's runtime answers for a command that has not run yet, with an earlier command's times.
bool is_premature(const trace::Call& read, const trace::CommandTimes* times) {
  const auto timestamp = static_cast<trace::Timestamp>(read.count);
  if (times == nullptr || timestamp < trace::Timestamp::started) return false;
  return read.queue < (timestamp == trace::Timestamp::started ? times->start : times->end);
}

}  // namespace

OpenClReplay::OpenClReplay(TimelineBuilder& builder) : builder_(builder) {
  for (const trace::CommandTimes& times : builder.process.commands)
    times_by_command_[times.command] = &times;
}

void OpenClReplay::take(const Call& call) {
  name_events_until(call.begin);
  switch (call.op) {
    case Op::create_queue:
      queues_.insert_or_assign(call.queue, OpenClQueue(ordering_, context_, call.flags));
      return;
    case Op::create_event:
      if (call.status == 0) unnamed_events_.emplace(call.end, std::pair(call, Event{}));
      return;
    case Op::retain_event:
      return lives_.retain(call.object);
    case Op::destroy_event:
      return release(call.object);
    case Op::watch_event:
      if (events_.contains(call.queue)) events_[call.object] = Event(events_[call.queue]);
      return;
    case Op::queue_waits:
      return ordering_.merge(wait_lists_[call.tid], past_of(call.object, call));
    case Op::kernel:
    case Op::copy:
    case Op::memset:
    case Op::mark_queue:
      return enqueue(call);
    case Op::wait_queue:
      if (call.status == 0) builder_.wait(call, queue_of(call).all());
      return;
    case Op::wait_event:
      return builder_.wait(call, past_of(call.object, call));
    case Op::read_timestamp:
      return read_timestamp(call);
    case Op::load_failed:
      builder_.add_failure(call, Failure::Kind::unbuilt);
      return;
    default:
      return;
  }
}

void OpenClReplay::finish() {
  name_events_until(never);
  Timeline& timeline = builder_.timeline;
  add_device_times(ended_, builder_.process, timeline);
  pair_timestamps(std::exchange(reads_, {}), timeline);
  std::ranges::copy(lives_.leaks(Api::opencl), std::back_inserter(timeline.leaks));
}

/// A queue whose creation was not seen is taken to run in order, which gives fewer findings.
OpenClQueue& OpenClReplay::queue_of(const Call& call) {
  return queues_.try_emplace(call.queue, ordering_, context_, 0).first->second;
}

void OpenClReplay::enqueue(const Call& call) {
  if (call.status != 0) {
    Failure& failure = builder_.add_failure(call, Failure::Kind::rejected);
    failure.name = builder_.process.text(static_cast<trace::Id>(call.object));
    last_rejections_[call.tid] = {&failure, call.holder};
    return;
  }
  OpenClQueue& queue = queue_of(call);
  Event event{.first_work = builder_.next_work(),
              .holder = call.holder,
              .is_untimed = !queue.keeps_times()};
  const QueueId lane = queue.prepare(std::exchange(wait_lists_[call.tid], {}), call.flags);
  const Point point =
      call.op == Op::mark_queue ? ordering_.submit(lane) : builder_.add_work(call, lane).point;
  queue.submitted(point, call.flags);

  if (const auto ended = times_by_command_.find(call.count); ended != times_by_command_.end()) {
    const trace::CommandTimes& times = *ended->second;
    ended_.push_back({event.first_work, &times});
    event.times = &times;
    if (times.status < 0) {
      Failure& failure = builder_.add_failure(call, Failure::Kind::aborted);
      failure.status = times.status;
      failure.name = builder_.process.text(times.name);
      event.failure = &failure;
    }
  }
  if (call.object != 0) {
    event.stop = &builder_.add_mark(call);
    event.stop->point = point;
    event.stop->past = ordering_.past_of(lane);
    unnamed_events_.emplace(call.end, std::pair(call, event));
  }
  if (has(call, flag::blocking)) builder_.wait(call, ordering_.past_of(lane));
}

void OpenClReplay::name_events_until(Nanos time) {
  while (!unnamed_events_.empty() && unnamed_events_.begin()->first <= time) {
    const auto [call, event] = unnamed_events_.extract(unnamed_events_.begin()).mapped();
    events_[call.object] = event;
    lives_.create(call, builder_.stack_of(call));
    lives_.use(call.object, call.end);
  }
}

void OpenClReplay::release(trace::Handle handle) {
  if (!lives_.release(handle)) return;
  const auto event = events_.extract(handle);
  if (!event.empty() && event.mapped().stop != nullptr) event.mapped().stop->is_replaced = true;
}

Frontier OpenClReplay::past_of(trace::Handle handle, const Call& call) {
  lives_.use(handle, call.end);
  const auto event = events_.find(handle);
  return event != events_.end() && event->second.stop != nullptr ? event->second.stop->past
                                                                 : Frontier{};
}

void OpenClReplay::read_timestamp(const Call& call) {
  Reading reading{.time = call.begin,
                  .stack = builder_.stack_of(call),
                  .next_work = builder_.next_work(),
                  .thread = call.tid,
                  .api = Api::opencl,
                  .result = call.status == 0 ? Reading::Result::ok : Reading::Result::refused,
                  .status = call.status};
  const auto found = events_.find(call.object);
  if (found != events_.end()) {
    describe(found->second, call, reading);
  } else if (call.status == 0) {
    return;  // A callback may read an event that the program has released.
  } else {
    reading.fault = last_rejections_[call.tid].failure;
  }
  reads_.push_back({reading, call.object, static_cast<trace::Timestamp>(call.count), call.queue});
}

void OpenClReplay::describe(Event& event, const Call& call, Reading& reading) {
  if (event.stop == nullptr) {
    reading.start.kind = reading.stop.kind = EventState::Kind::user_event;
    return;
  }
  if (event.start == nullptr) {
    event.start = &builder_.timeline.marks.emplace_back(*event.stop);
    event.start->next_work = event.first_work;
  }
  reading.start = {.kind = EventState::Kind::recorded, .mark = event.start};
  reading.stop = {.kind = EventState::Kind::recorded, .mark = event.stop};

  // A rejected command leaves the previous command's event in the program's variable.
  const auto [rejected, holder] = last_rejections_[call.tid];
  const bool is_stale =
      rejected != nullptr && holder == event.holder && rejected->time > event.stop->placed;
  reading.fault = is_stale ? rejected : event.failure;

  const Frontier past = past_of(call.object, call);
  const bool is_stale_value = call.status == 0 && !ordering_.is_complete(event.stop->point) &&
                              is_premature(call, event.times);
  if (call.status == 0 && !is_stale_value) {
    // Reading until it succeeds is a way to wait.
    if (event.was_found_not_ready) ordering_.complete(past, call.begin);
    builder_.learn(call, past);
  } else if (!is_stale_value && call.status != trace::opencl_status::no_profiling_info) {
    return;
  } else if (event.is_untimed) {
    reading.result = Reading::Result::profiling_disabled;
  } else if (reading.fault == nullptr && !ordering_.is_complete(event.stop->point)) {
    reading.result = Reading::Result::not_ready;
    event.was_found_not_ready = true;
  }
}

}  // namespace gputrace
