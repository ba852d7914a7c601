#include "libinterpose/verify/replay.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/process.h"
#include "libinterpose/verify/plan.h"
#include "trace/environment.h"

namespace gputrace::interpose::verify::replay {
namespace {

using trace::Nanos;
using trace::ScriptedRead;

/// Adding an eighth of a second to a time changes none of its roundings, whether it is held in a
/// double or cut to milliseconds.
constexpr Nanos shift_step = 125'000'000;
/// How far a replayed wall clock may run ahead of the real one, and behind it between timers. It
/// starts ahead, since a deadline that comes late does less harm than one that comes early.
constexpr Nanos most_lead = 2 * shift_step;
constexpr Nanos most_lag = 2 * shift_step;
/// How long a thread waits for another to read first, and after how many timeouts it stops waiting.
constexpr Nanos longest_turn = 250'000'000;
constexpr int most_missed_turns = 3;

struct SharedClock {
  /// What is added to the recorded values. Zero until a thread has read one.
  std::atomic<Nanos> shift;
  std::atomic<Nanos> latest;
};

constinit std::array<SharedClock, trace::replayed_clocks> shared_clocks{};
std::atomic<std::uint32_t> turns_taken = 0;
std::atomic<int> missed_turns = 0;

[[gnu::constructor(102)]] void map_script() {
  if (!is_order_only()) return;
  const int program_errno = errno;
  const int file = open_in_trace_folder(environment::script_file, O_RDWR);
  if (struct stat status{}; file >= 0 && fstat(file, &status) == 0) {
    void* const mapped = mmap(nullptr, static_cast<std::size_t>(status.st_size),
                              PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped != MAP_FAILED) {
      script = trace::ScriptView(mapped);
      has_plan = true;
    }
    close(file);
  }
  errno = program_errno;
}

Nanos shift_for(Nanos lag) { return (lag / shift_step + (lag > 0 ? 1 : 0)) * shift_step; }

void sleep_for(Nanos time) {
  const timespec pause = to_timespec(time);
  syscall(SYS_nanosleep, &pause, nullptr);  // libc's is a cancellation point.
}

/// Returns the greater of the two.
template <class Value>
Value raise_to(std::atomic<Value>& greatest, Value value) {
  Value known = greatest;
  while (known < value && !greatest.compare_exchange_weak(known, value)) {
  }
  return std::max(known, value);
}

void wait_for_turn(const ScriptedRead& read) {
  constexpr Nanos pause = 100'000;
  const Nanos begin = now();
  while (turns_taken < read.turn && missed_turns < most_missed_turns) {
    if (now() - begin > longest_turn) return void(++missed_turns);
    sleep_for(pause);
  }
}

/// For a thread's first read. All threads get one shift, so that one can stop another's timer.
Nanos first_value(const ScriptedRead& read, SharedClock& shared, Nanos real) {
  Nanos shift = 0;
  const Nanos own = shift_for(real - read.value) + shift_step;
  return read.value + (shared.shift.compare_exchange_strong(shift, own) ? own : shift);
}

/// A failed call that succeeded in the traced run is left to fail, and to be tried again.
const ScriptedRead* take_result(const CallSite& caller, bool has_succeeded,
                                const Recorder& recorder) {
  ScriptedRead* const read = recorder->cursor.find(fingerprint_at(caller, recorder));
  if (read == nullptr || (!has_succeeded && !read->has_failed)) return nullptr;
  recorder->cursor.take(*read);
  return !read->has_failed || read->is_changed ? read : nullptr;
}

}  // namespace

Nanos clock(trace::Id stack, clockid_t id, Nanos real, const Recorder& recorder) {
  const std::uint64_t place = recorder->stacks.fingerprint_of(stack);
  if (id < 0 || id >= trace::replayed_clocks ||
      std::ranges::binary_search(script.real_places, place))
    return real;
  ScriptCursor& cursor = recorder->cursor;
  ScriptCursor::LastRead& last = cursor.clocks[static_cast<std::size_t>(id)];
  SharedClock threads_own{};
  SharedClock& shared =
      id == CLOCK_THREAD_CPUTIME_ID ? threads_own : shared_clocks[static_cast<std::size_t>(id)];
  const bool is_on_the_wall = id != CLOCK_THREAD_CPUTIME_ID && id != CLOCK_PROCESS_CPUTIME_ID;

  Nanos value = last.given + (real - last.real);
  ScriptedRead* const read = cursor.find(place);
  if (read != nullptr) {
    const double scale = cursor.take(*read);
    value = last.given != 0 && read->step >= 0
                ? last.given + static_cast<Nanos>(static_cast<double>(read->step) * scale)
                : first_value(*read, shared, real);
    if (read->is_between_timers && real - value > most_lag) value += shift_for(real - value);
    if (read->follows_another_thread) wait_for_turn(*read);
  }
  if (is_on_the_wall && value - real > most_lead) {
    timespec time{};
    real_clock_gettime(id, &time);
    sleep_for(std::max<Nanos>(value - most_lead - to_nanoseconds(time), 0));
    real_clock_gettime(id, &time);
    real = to_nanoseconds(time);
  }
  const Nanos given = raise_to(shared.latest, std::max(value, last.given));
  if (read != nullptr) {
    raise_to(turns_taken, read->turn + 1);
    // Another thread has gone ahead, and so has made this timer longer.
    if (read->is_a_stop && 50 * (given - value) > read->step)
      std::atomic_ref(script.header->took_another_path) = true;
  }
  last = {given, real};
  return given;
}

bool interval(const CallSite& caller, bool has_succeeded, float& milliseconds,
              const Recorder& recorder) {
  const ScriptedRead* const read = take_result(caller, has_succeeded, recorder);
  if (read != nullptr) milliseconds = read->milliseconds;
  return has_succeeded || read != nullptr;
}

bool timestamp(const CallSite& caller, bool has_succeeded, std::uint64_t& nanoseconds,
               const Recorder& recorder) {
  const ScriptedRead* const read = take_result(caller, has_succeeded, recorder);
  if (read == nullptr && !has_succeeded) return false;
  ScriptCursor::LastRead& last = recorder->cursor.timestamp;
  const auto real = static_cast<Nanos>(nanoseconds);
  const Nanos given = read != nullptr ? read->value : last.given + (real - last.real);
  if (has_succeeded) last = {given, real};
  nanoseconds = static_cast<std::uint64_t>(given);
  return true;
}

}  // namespace gputrace::interpose::verify::replay
