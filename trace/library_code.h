// Tells the system's and vendors' binaries from the user's own.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace gputrace::trace {

constexpr std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

template <std::size_t count>
constexpr bool starts_with_any(std::string_view text,
                               const std::array<const char*, count>& prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return text.starts_with(prefix); });
}

/// Before 2.34, glibc is several libraries.
constexpr bool is_c_library(std::string_view path) {
  return starts_with_any(base_name(path),
                         std::array{"libc.so", "libdl.so", "libpthread.so", "librt.so"});
}

/// Whether the file belongs to an installed Python package.
constexpr bool is_in_python_package(std::string_view path) {
  return path.find("/site-packages/") != std::string_view::npos ||
         path.find("/dist-packages/") != std::string_view::npos;
}

/// Whether the library reads clocks only for internal use, and never for the user's timers.
constexpr bool keeps_own_time(std::string_view path) {
  constexpr std::array names{
      "libcuda.",  "libcudart", "libcublas",   "libcudnn",    "libcufft",    "libcufile",
      "libcupti",  "libcurand", "libcusolver", "libcusparse", "libcutensor", "libnccl",
      "libnpp",    "libnvidia", "libnvinfer",  "libnvJit",    "libnvrtc",    "libnvshmem",
      "libtorch",  "libc10",    "libjemalloc", "libtcmalloc", "libmimalloc", "libinterpose.",
      "libOpenCL", "libpocl",   "libamdocl",   "libigdrcl",   "libintelocl", "libLLVM",
      "libclang"};
  return starts_with_any(base_name(path), names) || is_in_python_package(path);
}

constexpr bool is_library_module(std::string_view path) {
  constexpr std::array folders{"/lib/",           "/lib64/",           "/usr/lib/", "/usr/lib64/",
                               "/usr/local/cuda", "/usr/local/nvidia", "/opt/cuda", "/opt/nvidia"};
  constexpr std::array names{"libstdc++", "libc++",      "libgomp",   "libomp",    "libiomp",
                             "libmpi",    "libopen-pal", "libffi",    "libpython", "python3",
                             "libasan",   "libtsan",     "linux-vdso"};
  return starts_with_any(path, folders) || starts_with_any(base_name(path), names) ||
         is_c_library(path) || keeps_own_time(path) ||
         path.find("/lib-dynload/") != std::string_view::npos ||
         base_name(path).starts_with("__triton_launcher") ||
         path.find("/torchinductor_") != std::string_view::npos;
}

}  // namespace gputrace::trace
