#include "launcher/symbols/user_code.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <regex>
#include <unordered_map>

#include "launcher/symbols/harness.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

/// A pattern that remembers its answers, since the same names recur in every stack.
class CachedRegex {
 public:
  explicit CachedRegex(const char* expression) : expression_(expression) {}

  bool is_in(const std::string& text) {
    const auto [answer, is_new] = answers_.try_emplace(text);
    if (is_new) answer->second = std::regex_search(text, expression_);
    return answer->second;
  }
  /// Only the start of a symbol matters, and std::regex recurses on every character.
  bool is_in_symbol(const std::string& symbol) { return is_in(symbol.substr(0, 100)); }

 private:
  std::regex expression_;
  std::unordered_map<std::string, bool> answers_;
};

bool is_runtime(const Location& frame) {
  thread_local CachedRegex symbols(R"(^(cuda[A-Z]|__cuda|libcudart_static_|_ZL?\d+_*cudaLaunch))");
  // The runtime has no debug information, so a `cudaCheck` that has some is the user's.
  return trace::base_name(frame.module).starts_with("libcudart") ||
         (frame.file.empty() && symbols.is_in_symbol(frame.function));
}

bool is_library_source(const std::string& file) {
  constexpr std::array folders{"/usr/include/", "/usr/lib/", "/usr/local/cuda", "/opt/cuda",
                               "/opt/nvidia"};
  thread_local CachedRegex parts(
      R"(/include/(c\+\+|cccl|crt|cub|cuda|thrust|nvtx3|ATen|c10|torch)/|/cuda_runtime\.h$|\.cudafe1\.stub\.c$)");
  return trace::starts_with_any(file, folders) || trace::is_in_python_package(file) ||
         parts.is_in(file);
}

bool is_library_symbol(const std::string& symbol) {
  thread_local CachedRegex symbols(
      R"(^(_start$|_*interceptor_|_ZZ?(N[KV]?)?(St|9__gnu_cxx|6thrust|3cub|4cuda|3c10|2at)))");
  return symbols.is_in_symbol(symbol);
}

bool is_launch_stub(const Location& frame) {
  return frame.function.find("__device_stub_") != std::string::npos;
}

/// nvcc gives each kernel a host function of the same name, on the kernel's own line, which calls a
/// stub that has the kernel's name within its own.
bool is_kernel_wrapper(const Location& frame, const Location& stub) {
  const std::string name = Location{.function = demangle(frame.function)}.short_function();
  return !name.empty() &&
         (stub.function.find(std::to_string(name.size()) + name) != std::string::npos ||
          stub.function.find("__device_stub_" + name) != std::string::npos);
}

/// The standard library, installed packages, and code that those generate.
bool is_library_python(const std::string& file) {
  thread_local CachedRegex parts(
      R"(/lib(64)?/python3[.0-9]*/|/torchinductor_|^<(?!stdin|string|console|i?python-input))");
  return trace::is_in_python_package(file) || parts.is_in(file);
}

bool is_library_code(const Location& frame) {
  if (frame.is_python) return is_library_python(frame.file);
  if (frame.module.empty() || trace::is_library_module(frame.module) || is_launch_stub(frame))
    return true;
  return frame.file.empty() ? is_library_symbol(frame.function) : is_library_source(frame.file);
}

/// `python -c` and `exec` run a "<string>", and so do the functions that libraries generate.
bool is_generated(std::span<const Location> frames, std::size_t position) {
  return frames[position].file == "<string>" && frames.back().file != "<string>" &&
         is_library_python(frames[position + 1].file);
}

Role role_of(std::span<const Location> frames, std::size_t position) {
  const Location& frame = frames[position];
  if (is_runtime(frame)) return Role::cuda_runtime;
  if (trace::is_in_python_package(frame.module)) return Role::package;
  const bool is_wrapper = position > 0 && is_launch_stub(frames[position - 1]) &&
                          is_kernel_wrapper(frame, frames[position - 1]);
  return is_wrapper || is_library_code(frame) || is_generated(frames, position) ? Role::system
                                                                                : Role::user;
}

/// A glob may also name a folder.
bool is_claimed(const Location& frame, std::span<const std::string> globs) {
  const std::string& path = frame.file.empty() ? frame.module : frame.file;
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return path_matches(path, glob) ||
           path_matches(path, glob + (glob.ends_with('/') ? "*" : "/*"));
  });
}

}  // namespace

bool path_matches(const std::string& path, const std::string& glob) {
  return fnmatch(glob.c_str(), path.c_str(), 0) == 0 ||
         fnmatch(("*/" + glob).c_str(), path.c_str(), 0) == 0;
}

void classify_frames(std::vector<Location>& frames, std::span<const std::string> user_code) {
  for (std::size_t i = 0; i < frames.size(); ++i) {
    frames[i].role = role_of(frames, i);
    // Parts of a static runtime have no symbol.
    for (std::size_t inner = i; frames[i].is_cuda_runtime() && inner-- > 0;) {
      if (frames[inner].function.empty() && frames[inner].is_user_code())
        frames[inner].role = Role::system;
    }
  }
  for (Location& frame : frames) {
    frame.function = demangle(frame.function);
    // A script of the user's may have a harness's name.
    if (!(frame.is_python && frame.is_user_code()) && harness_of(frame) != nullptr)
      frame.role = Role::harness;
    if (!frame.is_cuda_runtime() && is_claimed(frame, user_code)) frame.role = Role::user;
  }
}

}  // namespace gputrace
