#include "launcher/symbols/user_code.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <map>
#include <regex>
#include <tuple>

#include "launcher/symbols/harness.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

/// Only the start of a symbol matters, and std::regex recurses on every character.
bool symbol_matches(std::string_view symbol, const std::regex& pattern) {
  return std::regex_search(std::string(symbol.substr(0, 100)), pattern);
}

bool is_runtime(const Location& frame) {
  static const std::regex symbols(R"(^(cuda[A-Z]|__cuda|libcudart_static_|_ZL?\d+_*cudaLaunch))");
  // The runtime has no debug information, so a `cudaCheck` that has some is the user's.
  return trace::base_name(*frame.module).starts_with("libcudart") ||
         (frame.file.empty() && symbol_matches(*frame.function, symbols));
}

bool is_library_source(const std::string& file) {
  constexpr std::array folders{"/usr/include/", "/usr/lib/", "/usr/local/cuda", "/opt/cuda",
                               "/opt/nvidia"};
  static const std::regex parts(
      R"(/include/(c\+\+|cccl|crt|cub|cuda|thrust|nvtx3|ATen|c10|torch)/|/cuda_runtime\.h$|\.cudafe1\.stub\.c$)");
  return trace::starts_with_any(file, folders) || trace::is_in_python_package(file) ||
         std::regex_search(file, parts);
}

bool is_library_symbol(std::string_view symbol) {
  static const std::regex symbols(
      R"(^(_start$|_*interceptor_|_ZZ?(N[KV]?)?(St|9__gnu_cxx|6thrust|3cub|4cuda|3c10|2at)))");
  return symbol_matches(symbol, symbols);
}

bool is_launch_stub(const Location& frame) {
  return frame.function->find("__device_stub_") != std::string::npos;
}

/// nvcc gives each kernel a host function of the same name, on the kernel's own line, which calls a
/// stub that has the kernel's name within its own.
bool is_kernel_wrapper(Name demangled, const Location& stub) {
  const std::string name = Location{.function = demangled}.short_function();
  return !name.empty() &&
         (stub.function->find(std::to_string(name.size()) + name) != std::string::npos ||
          stub.function->find("__device_stub_" + name) != std::string::npos);
}

/// The standard library, installed packages, and code that those generate.
bool is_library_python(const std::string& file) {
  static const std::regex parts(
      R"(/lib(64)?/python3[.0-9]*/|/torchinductor_|^<(?!stdin|string|console|i?python-input))");
  return trace::is_in_python_package(file) || std::regex_search(file, parts);
}

bool is_library_code(const Location& frame) {
  if (frame.is_python) return is_library_python(frame.file);
  if (frame.module.empty() || trace::is_library_module(*frame.module) || is_launch_stub(frame))
    return true;
  return frame.file.empty() ? is_library_symbol(*frame.function) : is_library_source(frame.file);
}

/// What a function's names say of it, wherever it is called.
struct Traits {
  Role role = Role::system;
  Name demangled;
  bool is_launch_stub = false;
  bool is_a_harness = false;
};

Role role_of(const Location& frame) {
  if (is_runtime(frame)) return Role::cuda_runtime;
  if (trace::is_in_python_package(*frame.module)) return Role::package;
  return is_library_code(frame) ? Role::system : Role::user;
}

/// The same functions recur in every stack.
const Traits& traits_of(const Location& frame) {
  static std::map<std::tuple<const void*, const void*, const void*, bool>, Traits> known;
  const auto [entry, is_new] =
      known.try_emplace({frame.function.id(), frame.file.id(), frame.module.id(), frame.is_python});
  if (is_new) {
    Location named = frame;
    named.function = demangle(frame.function);
    entry->second = {role_of(frame), named.function, is_launch_stub(frame),
                     harness_of(named) != nullptr};
  }
  return entry->second;
}

/// `python -c` and `exec` run a "<string>", and so do the functions that libraries generate.
bool is_generated(std::span<const Location> frames, std::size_t position) {
  return *frames[position].file == "<string>" && *frames.back().file != "<string>" &&
         frames[position + 1].is_python && traits_of(frames[position + 1]).role != Role::user;
}

/// A glob may also name a folder.
bool is_claimed(const Location& frame, std::span<const std::string> globs) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    const std::string& path = frame.file.empty() ? frame.module : frame.file;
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
  std::vector<const Traits*> traits;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Traits& own = *traits.emplace_back(&traits_of(frames[i]));
    const bool is_wrapper =
        i > 0 && traits[i - 1]->is_launch_stub && is_kernel_wrapper(own.demangled, frames[i - 1]);
    frames[i].role =
        own.role == Role::user && (is_wrapper || is_generated(frames, i)) ? Role::system : own.role;
    // Parts of a static runtime have no symbol.
    for (std::size_t inner = i; frames[i].is_cuda_runtime() && inner-- > 0;) {
      if (frames[inner].function.empty() && frames[inner].is_user_code())
        frames[inner].role = Role::system;
    }
  }
  for (std::size_t i = 0; i < frames.size(); ++i) {
    Location& frame = frames[i];
    frame.function = traits[i]->demangled;
    // A script of the user's may have a harness's name.
    if (!(frame.is_python && frame.is_user_code()) && traits[i]->is_a_harness)
      frame.role = Role::harness;
    if (!frame.is_cuda_runtime() && is_claimed(frame, user_code)) frame.role = Role::user;
  }
}

}  // namespace gputrace
