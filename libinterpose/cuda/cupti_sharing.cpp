#include "libinterpose/cuda/cupti_sharing.h"

#include <unistd.h>

#include <bitset>
#include <mutex>

#include "libinterpose/cuda/sampler.h"
#include "libinterpose/loader/real.h"

namespace gputrace::interpose::cuda {
namespace {

using RequestBuffer = void (*)(std::uint8_t**, std::size_t*, std::size_t*);
using DeliverBuffer = void (*)(Word, Word, std::uint8_t*, std::size_t, std::size_t);
using RegisterBuffers = int(RequestBuffer, DeliverBuffer);

/// What the program is doing with CUPTI.
struct Use {
  bool subscribes = false;
  /// The activity kinds that it records.
  std::bitset<256> kinds;
  trace::CuptiClock clock = nullptr;
  RegisterBuffers* register_buffers = nullptr;
};

/// A pseudo-kind that marks any use of the `_v2` API, and stays set until CUPTI is finalized. The
/// collector uses the older API, and CUPTI refuses to mix the two.
constexpr std::size_t newer_api = 255;

std::mutex mutex;
Use use;
std::atomic<const void*> programs_copy = nullptr;
std::atomic<const trace::Collector*> sharer = nullptr;
pid_t sharer_pid = 0;
bool collector_has_cupti = false;
std::atomic<bool> may_be_free = false;

// The program's buffers are counted, since CUPTI would deliver any that it still holds to whichever
// client registered last.
std::atomic<RequestBuffer> program_request = nullptr;
std::atomic<DeliverBuffer> program_deliver = nullptr;
std::atomic<int> program_buffers = 0;

void request_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  program_request.load()(buffer, size, most_records);
  if (*buffer != nullptr) ++program_buffers;
}

void deliver_buffer(Word context, Word stream, std::uint8_t* buffer, std::size_t size,
                    std::size_t used) {
  program_deliver.load()(context, stream, buffer, size, used);
  if (buffer != nullptr) --program_buffers;
}

/// A subscription counts as a use of the `_v2` API if it allows other subscribers.
Meaning meaning_of(const Invocation& invocation) {
  if (invocation.entry.meaning != Meaning::cupti_subscribe_v2) return invocation.entry.meaning;
  // CUpti_SubscriberParams, whose last field came with CUPTI 13.2.
  struct Parameters {
    std::size_t size;
    std::array<Word, 3> names;
    std::uint8_t allows_others;
  };
  const auto* const given = invocation.pointer<const Parameters>(3);
  const bool allows_others = given != nullptr &&
                             given->size > offsetof(Parameters, allows_others) &&
                             given->allows_others != 0;
  return allows_others ? Meaning::cupti_v2 : Meaning::cupti_subscribe;
}

void hand_over(const Invocation& invocation) {
  // Callbacks and activity records do not get in each other's way.
  const Meaning meaning = meaning_of(invocation);
  if (meaning == Meaning::cupti_subscribe || meaning == Meaning::cupti_unsubscribe) return;
  if (sharer == nullptr || sharer_pid != getpid() || !collector_has_cupti) return;
  const Recorder quiet;
  const KeepDlerror kept;
  collector_has_cupti = false;
  sampler::stop();
  sharer.load()->hand_over();
  if (use.register_buffers != nullptr) use.register_buffers(request_buffer, deliver_buffer);
}

void note(const Invocation& invocation) {
  const std::size_t kind = invocation.word_or_zero(invocation.entry.object) % use.kinds.size();
  const Meaning meaning = meaning_of(invocation);
  switch (meaning) {
    case Meaning::cupti_v2:
      use.kinds.set(newer_api);
      break;
    case Meaning::cupti_subscribe:
    case Meaning::cupti_unsubscribe:
      use.subscribes = meaning == Meaning::cupti_subscribe;
      break;
    case Meaning::cupti_finalize:
      use = {};
      program_buffers = 0;
      break;
    case Meaning::cupti_set_buffers:
      use.register_buffers = reinterpret_cast<RegisterBuffers*>(invocation.real);
      break;
    case Meaning::cupti_set_clock:
      use.clock = reinterpret_cast<trace::CuptiClock>(invocation.arguments[0]);
      break;
    case Meaning::cupti_enable:
      use.kinds.set(kind);
      break;
    case Meaning::cupti_enable_function:
      if (static_cast<std::uint8_t>(invocation.arguments[1]) != 0)
        use.kinds.set(invocation.entry.flags);
      break;
    case Meaning::cupti_disable:
      use.kinds.reset(kind);
      break;
    default:
      break;
  }
}

}  // namespace

void offer_cupti_to(const trace::Collector& new_collector) {
  {
    const std::scoped_lock lock(mutex);
    sharer = &new_collector;
    sharer_pid = getpid();
    if (use.kinds.any()) {
      sharer.load()->hand_over();
    } else {
      sampler::start(new_collector);
    }
    may_be_free = true;
  }
  take_cupti_if_free();
}

const void* function_of_programs_cupti() { return programs_copy; }

void* in_attached_cupti(const char* symbol, void* found) {
  const trace::Collector* const running = sharer;
  void* const attached = running != nullptr ? real_dlsym(running->cupti_library, symbol) : nullptr;
  if (running == nullptr) programs_copy = found;
  return attached != nullptr ? attached : found;
}

CUresult share_cupti(Invocation& invocation) {
  // The calls that CUPTI makes to itself are not the program's.
  if (is_in_library(reinterpret_cast<void*>(invocation.caller.address), "libcupti."))
    return invocation.run();
  {
    const std::scoped_lock lock(mutex);
    may_be_free = false;
    programs_copy = invocation.real;
    sampler::never_detach();
    hand_over(invocation);
  }
  auto& arguments = invocation.arguments;
  if (invocation.entry.meaning == Meaning::cupti_set_buffers && arguments[0] != 0 &&
      arguments[1] != 0 && !is_own(invocation.pointer<void>(0))) {
    program_request = reinterpret_cast<RequestBuffer>(arguments[0]);
    program_deliver = reinterpret_cast<DeliverBuffer>(arguments[1]);
    arguments[0] = reinterpret_cast<Word>(request_buffer);
    arguments[1] = reinterpret_cast<Word>(deliver_buffer);
  }
  const CUresult result = invocation.run();
  const std::scoped_lock lock(mutex);
  if (result == 0) note(invocation);
  may_be_free = !collector_has_cupti && use.kinds.none();
  return result;
}

bool take_cupti_if_free() {
  if (!may_be_free.load(std::memory_order_relaxed) || program_buffers > 0) return false;
  const std::scoped_lock lock(mutex);
  if (!may_be_free.exchange(false) || sharer == nullptr || sharer_pid != getpid() ||
      use.kinds.any())
    return false;
  const KeepDlerror kept;
  collector_has_cupti = true;
  sharer.load()->take_cupti(use.subscribes, use.clock);
  return true;
}

}  // namespace gputrace::interpose::cuda
