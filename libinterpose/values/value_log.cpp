#include "libinterpose/values/value_log.h"

#include <sys/mman.h>

#include <memory>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/recorder.h"
#include "libinterpose/values/python_hooks.h"
#include "libinterpose/verify/plan.h"
#include "libinterpose/verify/replay.h"

namespace gputrace::interpose::values {
namespace {

/// Recording one takes up to 100 ns, so an allowance costs the program about 1% of its time.
constexpr trace::Nanos time_for_each_value = 10'000;

class Log {
 public:
  void append(trace::SeenValue value, trace::File& file) {
    constexpr std::uint64_t half = in_chunk * chunk_count / 2;
    const std::uint64_t count = count_.fetch_add(1, std::memory_order_relaxed);
    const std::uint64_t slot = count < half ? count : half + count % half;
    Chunk* const chunk = chunk_at(slot / in_chunk, file);
    if (chunk == nullptr) return;
    trace::SeenValue& stored = chunk->values[slot % in_chunk];
    value.head = stored.head;
    stored = value;
    std::atomic_ref(stored.head)
        .store({trace::SeenValue::type, sizeof value}, std::memory_order_release);
  }

 private:
  static constexpr std::size_t chunk_count = 32;
  static constexpr std::size_t in_chunk =
      (trace::chunk_size - sizeof(trace::Thread)) / sizeof(trace::SeenValue);

  struct Chunk {
    trace::Thread thread;
    std::array<trace::SeenValue, in_chunk> values;
  };

  Chunk* chunk_at(std::size_t index, trace::File& file) {
    Chunk* known = chunks_[index];
    if (known != nullptr) return known;
    auto* const fresh = reinterpret_cast<Chunk*>(file.map_chunk());
    if (fresh == nullptr) return nullptr;
    fresh->thread.head = {trace::Thread::type, sizeof(trace::Thread)};
    if (chunks_[index].compare_exchange_strong(known, fresh)) return fresh;
    munmap(fresh, trace::chunk_size);
    return known;
  }

  std::atomic<std::uint64_t> count_ = 0;
  std::array<std::atomic<Chunk*>, chunk_count> chunks_{};
};

/// An optimizer divides thousands of times in each step, which must not crowd out what is printed.
constinit Log formatted;
constinit Log divisions;

}  // namespace

void renew_allowances(trace::Nanos time) {
  const std::int64_t earned = (time - renewed_at.exchange(time)) / time_for_each_value;
  // Of the reruns of `verify`, only a replay records formatted values, and none records divisions.
  if (earned <= 0 || (verify::has_plan && !verify::replay::is_on())) return;
  for (Allowance& allowance : format_allowances) allowance.add(earned);
  if (verify::has_plan) return;
  division_allowance.add(earned);
  watch_python_divisions();
}

void record(trace::ValueUse use, double value, double operand, Allowance& allowance) {
  allowance.add(-1);
  if (const Recorder recorder; recorder.is_in_window() || (recorder && verify::replay::is_on())) {
    (use == trace::ValueUse::divided ? divisions : formatted)
        .append({.use = use, .time = now(), .value = value, .operand = operand},
                recorder->writer.file());
  }
}

void forget_all() {
  for (Log* log : {&formatted, &divisions}) std::construct_at(log);
  std::construct_at(&format_allowances);
  std::construct_at(&division_allowance);
  renewed_at = 0;
}

}  // namespace gputrace::interpose::values
