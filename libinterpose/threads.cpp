#include "libinterpose/threads.h"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/export.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/recorder.h"
#include "trace/rank.h"
#include "trace/thread_id.h"

namespace gputrace::interpose {
namespace {

using Routine = void* (*)(void*);

/// What a new thread needs until it runs. These are not allocated, since a thread that frees memory
/// gets an arena of its own.
struct HandOver {
  std::atomic<bool> is_taken;
  Routine routine;
  void* argument;
  ThreadStart start;
  std::uint64_t lineage;
};

constinit std::array<HandOver, 256> hand_overs{};
std::atomic<bool> is_watching = false;
constinit Real<int(pthread_t*, const pthread_attr_t*, Routine, void*)> real_create(
    "pthread_create");

[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint64_t lineage = 0;
/// The threads and processes that this thread has started.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint32_t children = 0;

[[gnu::constructor]] void prepare_for_threads() {
  // A later look-up would clear the program's dlerror.
  real_create.get();
  lineage = mix(
      1, static_cast<std::uint64_t>(trace::rank_of_this_process().value_or(trace::Rank{}).number));
  pthread_atfork([] { ++children; }, nullptr,
                 [] { lineage = mix(lineage, std::exchange(children, 0)); });
}

void* run_thread(void* given) {
  auto& hand_over = *static_cast<HandOver*>(given);
  const Routine routine = hand_over.routine;
  void* const argument = hand_over.argument;
  own_start = hand_over.start;
  lineage = hand_over.lineage;
  hand_over.is_taken = false;
  return routine(argument);
}

HandOver* take_hand_over() {
  for (HandOver& hand_over : hand_overs) {
    if (!hand_over.is_taken.exchange(true)) return &hand_over;
  }
  return nullptr;
}

}  // namespace

std::uint64_t own_lineage() { return lineage; }

void watch_new_threads() { is_watching = true; }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
GPUTRACE_HOOK int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                 Routine routine, void* argument) noexcept {
  HandOver* const hand_over = is_watching && !Recorder::is_inside() ? take_hand_over() : nullptr;
  if (hand_over == nullptr) return real_create.get()(thread, attributes, routine, argument);
  hand_over->routine = routine;
  hand_over->argument = argument;
  hand_over->start = {trace::this_thread_id(), now()};
  hand_over->lineage = mix(lineage, ++children);
  const int error = real_create.get()(thread, attributes, run_thread, hand_over);
  if (error != 0) hand_over->is_taken = false;
  return error;
}

}  // namespace gputrace::interpose
