#include "libinterpose/clocks/clock_log.h"

#include <algorithm>
#include <utility>

namespace gputrace::interpose {

void ClockLog::write(trace::ClockRead read, std::uint64_t epoch, trace::Writer& writer) {
  if (std::exchange(epoch_, epoch) != epoch) budget_ = std::min(budget_ + renewal, full_budget);
  const auto append = [&] {
    trace::ClockRead* const record = writer.append(read);
    return last_ = {record, writer.generation()};
  };
  if (budget_ > 0) {
    --budget_;
    append();
    return;
  }
  const std::uint64_t key = mix(mix(0, read.stack), static_cast<std::uint32_t>(read.clock));
  Site* const site = sites_.find(key);
  if (site == nullptr || site->epoch != epoch) {
    append();
    sites_.insert(key, {epoch, {}});
  } else if (site->latest.is_reachable(writer)) {
    read.head = site->latest.record->head;
    read.flags |= trace::clock_flag::follows_omitted;
    *site->latest.record = read;
    last_ = site->latest;
  } else {
    site->latest = append();
  }
}

void ClockLog::note_date(std::int64_t seconds, const trace::Writer& writer) {
  if (last_.is_reachable(writer) && last_.record->value / 1'000'000'000 == seconds) {
    last_.record->flags |= trace::clock_flag::incidental;
  }
}

}  // namespace gputrace::interpose
