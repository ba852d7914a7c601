#include "libinterpose/loader/hooks.h"

#include <unistd.h>

#include <algorithm>
#include <span>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/cuda/sampler.h"

namespace gputrace::interpose {

constexpr std::size_t hook_count = GPUTRACE_HOOK_COUNT;
static_assert(sizeof(Hook) == GPUTRACE_HOOK_SIZE);

// Stub number i jumps to the routine of hook number i. That is one of the two below, which save the
// arguments and call the hook's handler.

extern "C" {
[[gnu::used]] constinit std::array<Hook, hook_count> gputrace_hooks{};
[[gnu::visibility("hidden")]] extern std::array<std::array<char, 16>, hook_count> gputrace_stubs;
[[gnu::visibility("hidden")]] void gputrace_intercept();
[[gnu::visibility("hidden")]] void gputrace_pass();
}

namespace {

std::atomic<std::size_t> hooks_taken = 0;

/// It takes no lock, so two threads may each make the same hook, which does no harm.
void* hook_with(void (*routine)(), void* handler, std::string_view name, void* target,
                const void* subject) {
  name = name.substr(0, sizeof(Hook::name) - 1);
  const std::span taken(gputrace_hooks.data(), std::min(hooks_taken.load(), hook_count));
  const auto same = std::ranges::find_if(taken, [&](const Hook& hook) {
    return hook.routine == routine && hook.target == target && hook.subject == subject &&
           hook.handler == handler && hook.name.data() == name;
  });
  if (same != taken.end()) return &gputrace_stubs[static_cast<std::size_t>(same - taken.begin())];

  const std::size_t index = hooks_taken++;
  if (index >= hook_count) {
    note_not_hooked(name);
    return target;
  }
  Hook& hook = gputrace_hooks[index];
  hook.handler = handler;
  hook.target = target;
  hook.subject = subject;
  name.copy(hook.name.data(), name.size());
  hook.routine = routine;
  return &gputrace_stubs[index];
}

void* note_unknown_call(Hook& hook) {
  const Recorder recorder;
  if (!recorder) return hook.target;
  if (const pid_t self = getpid(); hook.noted_by.exchange(self) != self)
    recorder->writer.notice(trace::NoticeKind::unknown_called, 0, hook.name.data());
  const trace::Nanos time = now();
  // Flagged as a poll, since the function may be called in a loop until it succeeds.
  const trace::Call call{
      .begin = time, .end = time, .op = trace::Op::unknown_call, .flags = trace::flag::poll};
  recorder.write(call);
  cuda::sampler::never_detach();
  cuda::sampler::note(call, recorder->context);
  return hook.target;
}

}  // namespace

void* intercepting_hook(Interceptor* handler, std::string_view name, void* target,
                        const void* subject) {
  return hook_with(gputrace_intercept, reinterpret_cast<void*>(handler), name, target, subject);
}

void* passing_hook(Chooser* handler, std::string_view name, void* target, const void* subject) {
  return hook_with(gputrace_pass, reinterpret_cast<void*>(handler), name, target, subject);
}

void* unknown_call_hook(std::string_view name, void* target) {
  return passing_hook(note_unknown_call, name, target, nullptr);
}

void note_not_hooked(std::string_view name) {
  if (const Recorder recorder; recorder)
    recorder->writer.notice(trace::NoticeKind::not_hooked, 0, name);
}

}  // namespace gputrace::interpose
