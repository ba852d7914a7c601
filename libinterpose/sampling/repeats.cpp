#include "libinterpose/sampling/repeats.h"

namespace gputrace::interpose::sampling {
namespace {

using trace::Nanos;

constexpr std::uint8_t measurements_needed = 3;
constexpr std::uint64_t longest_streak_needed = 1'000'000;
constexpr std::uint64_t fewest_device_times = 500;
/// If launches are further apart than this, measuring them costs too little to matter.
constexpr Nanos slowest_pace = 100'000;
/// Work can change while its launches stay the same, so it is measured again this often.
constexpr Nanos longest_unmeasured = 10'000'000'000;
constexpr Nanos launches_in_lap = 4096;

std::uint64_t key_of(const trace::Call& work) { return mix(mix(0, work.stack), work.holder); }

}  // namespace

std::uint16_t Repeats::shape_of(std::uint64_t form) {
  if (form == 0) return 0;
  if (const std::uint16_t* const known = shapes_.find(form)) return *known;
  if (last_shape_ == UINT16_MAX) return 0;
  shapes_.insert(form, ++last_shape_);
  return last_shape_;
}

bool Repeats::is_familiar(const trace::Call& work) {
  const std::uint8_t* const times = times_measured_.find(key_of(work));
  return times != nullptr && *times >= measurements_needed;
}

void Repeats::expect(const trace::Call& work, Nanos time) {
  if (!is_settled_) return;
  if (!is_familiar(work) || time - lap_start_ > 2 * pace_ * launches_in_lap) {
    back_off(time);
  } else if (time - last_measured_ > longest_unmeasured) {
    start_over(time);
  }
}

void Repeats::note(const trace::Call& work, Nanos time, bool is_measured) {
  ++launches_;
  if (is_measured || ++lap_launches_ == launches_in_lap) {
    lap_start_ = time;
    lap_launches_ = 0;
  }
  if (!is_measured) {
    if (is_settled_) ++streak_;
    return;
  }
  last_measured_ = time;
  if (!is_familiar(work)) {
    if (std::uint8_t* const times = times_measured_.find(key_of(work))) {
      ++*times;
    } else if (work.holder != 0) {
      times_measured_.insert(key_of(work), 1);
    }
    start_over(time);
  } else if (++streak_ >= streak_needed_ && launches_ >= fewest_launches) {
    pace_ = (time - since_) / static_cast<Nanos>(streak_);
    is_settled_ = is_launch_bound();
  }
}

bool Repeats::is_launch_bound() const {
  const std::uint64_t pieces = pieces_.load(std::memory_order_relaxed);
  return pace_ <= slowest_pace && pieces >= fewest_device_times &&
         2 * busy_.load(std::memory_order_relaxed) <= pace_ * static_cast<Nanos>(pieces);
}

void Repeats::add_device_time(std::uint64_t pieces, Nanos busy) {
  busy_ += busy;
  pieces_ += pieces;
}

void Repeats::start_over(Nanos time) {
  is_settled_ = false;
  streak_ = 0;
  since_ = time;
  pieces_.store(0, std::memory_order_relaxed);
  busy_.store(0, std::memory_order_relaxed);
}

// Measuring may resume too late to catch the work that triggered it. Requiring a longer streak
// keeps measuring on until that work comes again.
void Repeats::back_off(Nanos time) {
  streak_needed_ = std::min(2 * streak_needed_, longest_streak_needed);
  start_over(time);
}

}  // namespace gputrace::interpose::sampling
