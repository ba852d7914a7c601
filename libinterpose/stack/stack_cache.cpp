#include "libinterpose/stack/stack_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

namespace gputrace::interpose {
namespace {

std::uint64_t first_key(const std::uintptr_t* return_slot) {
  return mix(0, reinterpret_cast<std::uintptr_t>(return_slot));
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

}  // namespace

trace::Id StackCache::capture(const std::uintptr_t* return_slot, trace::Writer& writer) {
  std::uint64_t key = first_key(return_slot);
  for (const std::uintptr_t* slot = return_slot;;) {
    key = mix(key, *slot);
    const Step* const step = steps_.find(key);
    if (step == nullptr) return learn(return_slot, writer);
    if (step->distance == 0) return step->stack;
    slot += step->distance;
  }
}

trace::Id StackCache::learn(const std::uintptr_t* return_slot, trace::Writer& writer) {
  const auto unwound = unwind(return_slot, unwound_);
  const trace::Id id = writer.file().new_id();
  std::uint64_t key = first_key(return_slot);
  for (std::size_t i = 0; i < unwound.size(); ++i) {
    const auto [slot, function] = unwound[i];
    key = mix(key, *slot);
    const auto distance = i + 1 < unwound.size() ? unwound[i + 1].slot - slot : 0;
    steps_.insert(key, {static_cast<std::uint32_t>(distance), id});
    const link_map* const module = module_at(*slot);
    const std::uintptr_t base = module != nullptr ? module->l_addr : 0;
    frames_[i] = {.module = module != nullptr ? module_id(*module, writer) : 0,
                  .address = *slot - base,
                  .function = function - base};
  }
  writer.append(trace::Stack{.id = id},
                std::span<const trace::Frame>(frames_).first(unwound.size()));
  return id;
}

trace::Id StackCache::module_id(const link_map& module, trace::Writer& writer) {
  const std::string_view name = module.l_name;
  const std::uint64_t key = mix(std::hash<std::string_view>{}(name), module.l_addr);
  if (const trace::Id* const known = modules_.find(key)) return *known;
  const std::string_view path = absolute_path(name, path_);
  struct stat status{};
  stat(path_.data(), &status);
  const trace::Module record{
      .id = writer.file().new_id(),
      .modified_ns = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
  writer.append_with_text(record, path);
  modules_.insert(key, record.id);
  return record.id;
}

}  // namespace gputrace::interpose
