#include "libinterpose/recorder.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <new>

#include "libinterpose/process.h"
#include "libinterpose/threads.h"
#include "libinterpose/values/value_log.h"
#include "libinterpose/verify/replay.h"
#include "libinterpose/window.h"

namespace gputrace::interpose {
namespace {

/// A state outlives its thread and serves the next, so short-lived threads share chunks.
struct Slot {
  ThreadState state;
  std::atomic<bool> taken = true;
  Slot* next = nullptr;
};

std::atomic<Slot*> all_slots = nullptr;
[[gnu::tls_model("initial-exec")]] constinit thread_local Slot* own_slot = nullptr;

void release(void* /*slot*/) {
  Slot* const slot = own_slot;
  own_slot = nullptr;
  if (slot != nullptr) slot->taken = false;
}

pthread_key_t thread_exit_key() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, release);
    return created;
  }();
  return key;
}

/// glibc allocates memory when a thread first sets any but the first 32 keys.
[[gnu::constructor(101)]] void reserve_an_early_key() { thread_exit_key(); }

Slot* take_slot() {
  for (Slot* slot = all_slots; slot != nullptr; slot = slot->next) {
    if (!slot->taken.exchange(true)) return slot;
  }
  void* const memory =
      mmap(nullptr, sizeof(Slot), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  auto* const slot = new (memory) Slot;
  slot->next = all_slots;
  while (!all_slots.compare_exchange_weak(slot->next, slot)) {
  }
  return slot;
}

Slot* start_thread() {
  trace::File* const file = trace_file();
  Slot* const slot = file != nullptr ? take_slot() : nullptr;
  if (slot == nullptr) return nullptr;
  slot->state.writer.attach(*file, own_lineage());
  slot->state.cursor = {};
  slot->state.context = 0;
  pthread_setspecific(thread_exit_key(), slot);
  return slot;
}

}  // namespace

Recorder::Recorder() {
  if (was_inside_) return;
  inside = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (own_slot == nullptr) own_slot = start_thread();
  if (own_slot == nullptr) return;
  state_ = &own_slot->state;
  is_in_window_ = !window::is_limited || window::check(state_->writer);
}

Recorder::~Recorder() {
  errno = program_errno_;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  inside = was_inside_;
}

void Recorder::write(const trace::Call& call) const {
  if (!is_in_window_ && verify::replay::is_on()) [[unlikely]] {
    if (trace::is_submission(call)) state_->cursor.count_submission();
    if (trace::uses_gpu(call)) values::after_gpu_call(call.begin);
  }
  if (!is_in_window_ && !trace::is_lasting(call)) return;
  if ((call.flags & trace::flag::poll) == 0) {
    if ((epoch_word.load(std::memory_order_relaxed) & was_read) != 0) ++epoch_word;
  } else if (state_->polls.is_repeat(call, epoch())) {
    return;
  }
  if (trace::uses_gpu(call)) values::after_gpu_call(call.begin);
  if (own_start.time != 0) [[unlikely]] {
    state_->writer.append(
        trace::Call{.begin = call.begin,
                    .end = call.begin,
                    .queue = own_start.parent,
                    .object = static_cast<trace::Handle>(std::exchange(own_start.time, 0)),
                    .op = trace::Op::thread_started});
  }
  if (trace::is_brief(call)) {
    state_->writer.append(trace::BriefCall{
        .stack = call.stack,
        .begin = call.begin,
        .queue = call.queue,
        .length = static_cast<std::uint32_t>(call.end - call.begin) & trace::BriefCall::longest,
        .op = call.op,
        .flags = call.flags,
        .holder = call.holder});
  } else {
    state_->writer.append(call);
  }
}

void Recorder::write_stall(trace::Nanos begin, trace::Nanos end) const {
  write({.begin = begin,
         .end = end,
         .op = trace::Op::overhead,
         .count = static_cast<std::uint32_t>(trace::OverheadKind::stall)});
}

void Recorder::forget_all_threads() {
  all_slots = nullptr;
  own_slot = nullptr;
  own_start = {};
}

void note_once(std::atomic<bool>& noted, trace::NoticeKind kind, std::int64_t value) {
  if (noted) return;
  if (const Recorder recorder; recorder && !noted.exchange(true))
    recorder->writer.notice(kind, value);
}

}  // namespace gputrace::interpose
