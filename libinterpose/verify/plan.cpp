#include "libinterpose/verify/plan.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/process.h"
#include "libinterpose/verify/cuda_work.h"
#include "libinterpose/verify/opencl_work.h"
#include "trace/environment.h"

namespace gputrace::interpose::verify {
namespace {

using trace::PlaceOutcome;
using trace::PlannedPlace;

std::span<const PlannedPlace> places;
/// For each place, a bit for each outcome that has been reported.
std::atomic<std::uint8_t>* reported = nullptr;

constexpr std::uint8_t bit_of(PlaceOutcome outcome) {
  return static_cast<std::uint8_t>(1U << static_cast<unsigned>(outcome));
}

[[gnu::constructor(102)]] void read_plan() {
  if (!is_order_only()) return;
  const int program_errno = errno;
  const int file = open_in_trace_folder(environment::plan_file, O_RDONLY);
  if (struct stat status{}; file >= 0 && fstat(file, &status) == 0) {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* const plan = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    void* const bits =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    has_plan = plan != MAP_FAILED && bits != MAP_FAILED;
    places = {static_cast<const PlannedPlace*>(plan), has_plan ? size / sizeof(PlannedPlace) : 0};
    reported = static_cast<std::atomic<std::uint8_t>*>(bits);
    has_planned_launches = std::ranges::any_of(places, [](const PlannedPlace& place) {
      return (place.actions & (trace::action::read_counters | trace::action::sample_inputs)) != 0;
    });
    close(file);
  }
  errno = program_errno;
}

/// Spins at first, as the driver's own wait does. A later sleep adds under 1% to the wait.
void pause_after(trace::Nanos waited) {
  constexpr trace::Nanos longest_spin = 20'000'000;
  if (waited < longest_spin) {
    sched_yield();
  } else {
    const timespec pause{0, std::min<trace::Nanos>(waited / 400, 1'000'000)};
    syscall(SYS_nanosleep, &pause, nullptr);  // libc's is a cancellation point.
  }
}

}  // namespace

std::uint64_t fingerprint_at(const CallSite& caller, const Recorder& recorder) {
  StackCache& stacks = recorder->stacks;
  return stacks.fingerprint_of(stacks.capture(caller, Purpose::gpu_call, recorder->writer).id);
}

Visit::Visit(std::uint64_t fingerprint) {
  const auto found = std::ranges::lower_bound(places, fingerprint, {}, &PlannedPlace::fingerprint);
  if (found != places.end() && found->fingerprint == fingerprint &&
      (reported[found - places.begin()] & bit_of(PlaceOutcome::timed_out)) == 0)
    place_ = &*found;
}

Visit::Visit(const CallSite& caller, const Recorder& recorder)
    : Visit(fingerprint_at(caller, recorder)) {}

Visit::~Visit() {
  if (place_ == nullptr ||
      (reported[place_ - places.data()].fetch_or(bit_of(outcome)) & bit_of(outcome)) != 0)
    return;
  const trace::PlaceReport report{place_->fingerprint, outcome};
  append_to(environment::place_reports, {reinterpret_cast<const char*>(&report), sizeof report});
}

void Visit::poll(const std::function<bool()>& has_ended) {
  const trace::Nanos begin = now();
  while (outcome == PlaceOutcome::done && !has_ended()) {
    const trace::Nanos waited = now() - begin;
    if (waited > place_->bound) outcome = PlaceOutcome::timed_out;
    pause_after(waited);
  }
}

void before_clock_read(trace::Id stack, const Recorder& recorder) {
  Visit visit(recorder->stacks.fingerprint_of(stack));
  if (!visit) return;
  if (visit.asks_for(trace::action::flush_cache)) {
    cuda_work::flush_caches(visit);
    opencl_work::flush_cache(visit);
  }
  cuda_work::wait(visit);
  opencl_work::wait(visit);
}

}  // namespace gputrace::interpose::verify
