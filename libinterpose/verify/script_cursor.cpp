#include "libinterpose/verify/script_cursor.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "libinterpose/threads.h"

namespace gputrace::interpose::verify {
namespace {

/// The positions of a thread's reads at one place, around some position. Either may be -1.
struct Neighbours {
  std::int64_t before = -1;
  std::int64_t from = -1;
};

Neighbours reads_around(const trace::ScriptedThread& thread, std::uint64_t place,
                        std::uint32_t position) {
  const auto own = script.by_place.subspan(thread.first, thread.last - thread.first);
  const auto next =
      std::ranges::lower_bound(own, std::pair(place, position), {},
                               [](std::uint32_t i) { return std::pair(script.reads[i].place, i); });
  Neighbours found;
  if (next != own.begin() && script.reads[next[-1]].place == place) found.before = next[-1];
  if (next != own.end() && script.reads[*next].place == place) found.from = *next;
  return found;
}

}  // namespace

/// Threads and processes that run the same code are told apart by their lineage, or else by the
/// order in which they first read a timer.
bool ScriptCursor::choose_thread(std::uint64_t place) {
  constexpr int best_match = 3;
  while (thread_ == nullptr) {
    trace::ScriptedThread* best = nullptr;
    int most = -1;
    for (trace::ScriptedThread& thread : script.threads) {
      if (most == best_match) break;
      if (std::atomic_ref(thread.is_taken)) continue;
      const std::int64_t first = reads_around(thread, place, thread.first).from;
      const int match =
          (std::cmp_equal(first, thread.first) ? 2 : 0) + (thread.lineage == own_lineage() ? 1 : 0);
      if (first < 0 || match <= most) continue;
      most = match;
      best = &thread;
    }
    if (best == nullptr) return false;
    if (std::atomic_ref(best->is_taken).exchange(true)) continue;
    thread_ = best;
    next_ = best->first;
  }
  return true;
}

trace::ScriptedRead* ScriptCursor::find(std::uint64_t place) {
  if (!choose_thread(place)) return nullptr;
  if (next_ == thread_->last) {
    if (submissions_ > 0) leave_path();
    return nullptr;
  }
  trace::ScriptedRead& expected = script.reads[next_];
  if (expected.place == place) return &expected;
  // Of the two places, the one that was passed more recently is in the loop. If that is the
  // expected one, the program has left the loop early.
  const Neighbours own = reads_around(*thread_, place, next_);
  if (own.from >= 0 && own.before <= reads_around(*thread_, expected.place, next_).before)
    return &script.reads[static_cast<std::size_t>(own.from)];
  has_read_unscripted_ = true;
  return nullptr;
}

double ScriptCursor::take(trace::ScriptedRead& read) {
  const std::uint32_t made = std::exchange(submissions_, 0);
  const std::uint32_t recorded = last_ != nullptr ? read.submissions - last_->submissions : made;
  const bool is_next = !std::exchange(has_read_unscripted_, false) && &read == &script.reads[next_];
  if (made != recorded) leave_path();
  const bool scales = has_read_a_change_ && is_next && made > 0 && recorded > 0;
  has_read_a_change_ |= read.is_changed;
  read.was_read = true;
  last_ = &read;
  next_ = static_cast<std::uint32_t>(&read - script.reads.data()) + 1;
  return scales ? static_cast<double>(made) / recorded : 1;
}

void ScriptCursor::leave_path() const {
  if (has_read_a_change_) std::atomic_ref(script.header->took_another_path) = true;
}

}  // namespace gputrace::interpose::verify
