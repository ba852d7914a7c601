// Where CUPTI is installed.
#pragma once

#include <glob.h>

#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gputrace::trace {

/// The command that installs a CUPTI which suits drivers for CUDA 12 and 13.
inline constexpr const char* command_for_cupti = "pip install nvidia-cuda-cupti-cu12";

/// Newest first. CUPTI works on drivers of its own major version and later.
inline std::vector<std::string> cupti_names(int driver_major = 13) {
  constexpr int oldest_major = 12;
  std::vector<std::string> names;
  for (int major = driver_major; major >= oldest_major; --major)
    names.push_back("libcupti.so." + std::to_string(major));
  return names;
}

/// Takes a `site-packages` folder, with its final slash.
inline std::vector<std::string> cupti_folders_in(const std::string& packages) {
  return {packages + "nvidia/cu13/lib/", packages + "nvidia/cuda_cupti/lib/"};
}

/// Takes a Python environment's `bin` or `lib` folder.
inline std::vector<std::string> package_folders_beside(std::string_view folder) {
  std::string pattern;
  for (const char c : folder) {
    if (std::string_view("\\*?[").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  glob_t found{};
  glob((pattern + "/../lib*/python3*/*-packages/").c_str(), 0, nullptr, &found);
  const std::span paths(found.gl_pathv, found.gl_pathc);
  std::vector<std::string> folders(paths.begin(), paths.end());
  globfree(&found);
  return folders;
}

/// In the order to try them, each with its final slash: the library path, toolkits, the Python
/// environment that holds gputrace's `own` library folder, and those on PATH.
inline std::vector<std::string> cupti_folders(std::string_view own) {
  std::vector<std::string> folders{""};
  for (const char* root : std::initializer_list<const char*>{
           std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), std::getenv("CONDA_PREFIX"),
           "/usr/local/cuda", "/opt/cuda"}) {
    if (root == nullptr) continue;
    for (const char* folder : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"})
      folders.push_back(std::string(root) + folder);
  }
  const auto add_environment = [&](std::string_view folder) {
    if (!folder.starts_with('/')) return;
    for (const std::string& packages : package_folders_beside(folder)) {
      for (std::string& one : cupti_folders_in(packages)) folders.push_back(std::move(one));
    }
  };
  add_environment(own);
  const char* const path = std::getenv("PATH");
  for (std::string_view rest = path != nullptr ? path : ""; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    add_environment(folder);
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
  }
  return folders;
}

}  // namespace gputrace::trace
