#include "libinterpose/stack/stack_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "libinterpose/process.h"
#include "libinterpose/sampling/repeats.h"

#include "libinterpose/stack/recursion.h"
#include "libinterpose/verify/plan.h"
#include "trace/library_code.h"

namespace gputrace::interpose {
namespace {

/// How far under the interpreter's innermost frame a clock of the `time` module may lie.
constexpr std::size_t deepest_clock_function = 6;

std::uint64_t key_of(std::uint64_t key, std::span<const Walker::Frame> frames) {
  for (const Walker::Frame& frame : frames) key = append_mixed(key, frame.address);
  return mix(key, frames.size());
}

std::uint64_t key_of(trace::Id native, std::span<const python::Frame> frames) {
  std::uint64_t key = mix(0, native);
  for (const python::Frame& frame : frames) key = python::extend_key(key, frame);
  return key;
}

/// The loader knows the program by an empty name, and a library by the path it was given.
std::string_view absolute_path(std::string_view name, std::span<char> buffer) {
  std::size_t length = 0;
  if (name.empty()) {
    length = static_cast<std::size_t>(
        std::max<ssize_t>(readlink("/proc/self/exe", buffer.data(), buffer.size() - 1), 0));
  } else if (name.front() != '/' && getcwd(buffer.data(), buffer.size() - 1) != nullptr) {
    length = std::strlen(buffer.data());
    buffer[length++] = '/';
  }
  length += name.copy(&buffer[length], buffer.size() - 1 - length);
  buffer[length] = '\0';
  return {buffer.data(), length};
}

/// How much of a stack matters.
struct Extent {
  /// The frames that are worth writing.
  std::size_t written = 0;
  bool is_wanted = true;
  CapturedStack stack;
};

/// The interpreter's own frames say nothing, except whether one is a clock of the `time` module.
Extent extent_into_python(std::span<const Walker::Frame> frames, std::size_t entry,
                          Purpose purpose) {
  Extent extent{.written = entry, .stack = {.enters_python = true}};
  if (purpose == Purpose::gpu_call) return extent;
  extent.stack.is_incidental = std::ranges::none_of(
      frames.subspan(entry), python::is_clock_function, &Walker::Frame::function);
  extent.is_wanted = !extent.stack.is_incidental || purpose == Purpose::indirect_read;
  return extent;
}

Extent extent_of(std::span<const Walker::Frame> frames, Purpose purpose) {
  bool is_wanted = purpose == Purpose::gpu_call;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const link_map* const module = frames[i].module;
    if (module == nullptr) continue;
    if (module == python::readable_interpreter()) return extent_into_python(frames, i, purpose);
    if (!is_wanted && trace::keeps_own_time(module->l_name))
      return {.is_wanted = false, .stack = {.caller_keeps_own_time = i == 0}};
    is_wanted = is_wanted || !trace::is_library_module(module->l_name);
  }
  return {.written = frames.size(), .is_wanted = is_wanted};
}

}  // namespace

CapturedStack StackCache::capture(const CallSite& caller, Purpose purpose, trace::Writer& writer) {
  CapturedStack stack = native_stack(caller, purpose, writer);
  if (!stack.enters_python || stack.id == 0) return stack;
  stack.id = with_python_frames(stack.id, writer);
  return stack;
}

trace::Id StackCache::capture_launch(const CallSite& caller, std::uint64_t form,
                                     trace::Writer& writer) {
  constexpr std::uint32_t walks_needed = 4;
  constexpr std::uint32_t walk_period = 61;
  const auto walk = [&] { return capture(caller, Purpose::gpu_call, writer).id; };
  if (python::readable_interpreter() == nullptr || form == 0 || measures_every_kernel() ||
      ++launches_ < sampling::fewest_launches)
    return walk();
  const std::uint64_t lines = python::quick_key(last_frames_);
  if (lines == 0) return walk();
  const std::uint64_t key = mix(mix(lines, form), reinterpret_cast<std::uintptr_t>(caller.base));
  CachedLaunchStack* const cached = launch_stacks_.find(key);
  if (cached != nullptr) ++cached->launches;
  if (cached != nullptr && cached->stack != 0 && cached->launches > walks_needed &&
      cached->launches % walk_period != 0)
    return cached->stack;
  const trace::Id stack = walk();
  if (cached == nullptr) {
    launch_stacks_.insert(key, {.stack = stack, .launches = 1});
  } else if (cached->stack != stack) {
    cached->stack = 0;
  }
  return stack;
}

std::uint64_t StackCache::fingerprint_of(trace::Id stack) const {
  const trace::Fingerprint* const known = fingerprints_.find(mix(0, stack));
  return known != nullptr ? known->value() : 0;
}

CapturedStack StackCache::native_stack(const CallSite& caller, Purpose purpose,
                                       trace::Writer& writer) {
  const auto frames = walker_.walk(
      caller,
      {python::readable_interpreter(), purpose == Purpose::gpu_call ? 1 : deepest_clock_function});
  const std::uint64_t key = key_of(mix(0, static_cast<std::uint64_t>(purpose)), frames);
  if (const CapturedStack* const known = captured_.find(key)) return *known;

  // The walker remembers modules, and a library may have been replaced since.
  for (Walker::Frame& frame : frames) frame.module = module_at(frame.address);
  Extent extent = extent_of(frames, purpose);
  if (extent.is_wanted)
    extent.stack.id =
        native_id(fold_recursion(frames.first(extent.written), &Walker::Frame::function), writer);
  captured_.insert(key, extent.stack);
  return extent.stack;
}

trace::Id StackCache::native_id(std::span<const Walker::Frame> frames, trace::Writer& writer) {
  const std::uint64_t key = key_of(mix(UINT64_MAX, 0), frames);
  if (const trace::Id* const known = ids_.find(key)) return *known;
  trace::Fingerprint fingerprint;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const link_map* const module = frames[i].module;
    const std::uintptr_t base = module != nullptr ? module->l_addr : 0;
    frames_[i] = {.module = module != nullptr ? module_id(*module, writer) : 0,
                  .address = frames[i].address - base,
                  .function = frames[i].function - base};
    if (module != nullptr) fingerprint.add_native(frames_[i].address);
  }
  const trace::Id id = writer.file().new_id();
  if (verify::has_plan) fingerprints_.insert(mix(0, id), fingerprint);
  writer.append(trace::Stack{.id = id},
                std::span<const trace::Frame>(frames_).first(frames.size()));
  ids_.insert(key, id);
  return id;
}

trace::Id StackCache::with_python_frames(trace::Id native, trace::Writer& writer) {
  const auto frames = python::walk(walked_);
  const std::uint64_t key = key_of(native, frames);
  if (const trace::Id* const known = ids_.find(key)) return *known;
  const trace::Id id = python_id(native, fold_recursion(frames, &python::Frame::code), writer);
  ids_.insert(key, id);
  return id;
}

trace::Id StackCache::python_id(trace::Id native, std::span<const python::Frame> frames,
                                trace::Writer& writer) {
  const std::uint64_t key = key_of(native, frames);
  if (const trace::Id* const known = ids_.find(key)) return *known;

  if (const char* const version = python::unreadable_version())
    writer.notice(trace::NoticeKind::unknown_python, 0, version);
  const trace::Fingerprint* const start = fingerprints_.find(mix(0, native));
  trace::Fingerprint fingerprint = start != nullptr ? *start : trace::Fingerprint();
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const trace::Id file = text_id(python::file_of(frames[i], path_), writer);
    const std::string_view function = python::function_of(frames[i], path_);
    python_frames_[i] = {
        .file = file, .function = text_id(function, writer), .line = python::line_of(frames[i])};
    fingerprint.add_python(function, python_frames_[i].line);
  }
  const trace::Id id = writer.file().new_id();
  if (verify::has_plan) fingerprints_.insert(mix(0, id), fingerprint);
  writer.append(trace::PythonStack{.id = id, .native = native},
                std::span<const trace::PythonFrame>(python_frames_).first(frames.size()));
  ids_.insert(key, id);
  return id;
}

trace::Id StackCache::text_id(std::string_view text, trace::Writer& writer) {
  const std::uint64_t key = mix(std::hash<std::string_view>{}(text), 1);
  if (const trace::Id* const known = ids_.find(key)) return *known;
  const trace::Id id = writer.text(text);
  ids_.insert(key, id);
  return id;
}

trace::Id StackCache::module_id(const link_map& module, trace::Writer& writer) {
  const std::string_view name = module.l_name;
  const std::uint64_t key = mix(std::hash<std::string_view>{}(name), module.l_addr);
  if (const trace::Id* const known = ids_.find(key)) return *known;
  const std::string_view path = absolute_path(name, path_);
  struct stat status{};
  stat(path_.data(), &status);
  const trace::Module record{
      .id = writer.file().new_id(),
      .modified_ns = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
  writer.append_with_text(record, path);
  ids_.insert(key, record.id);
  return record.id;
}

}  // namespace gputrace::interpose
