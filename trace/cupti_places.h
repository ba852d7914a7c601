// Where CUPTI is installed.
#pragma once

#include <glob.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gputrace::trace {

/// Takes compute capabilities as in `sm_90`. CUPTI 12 knows neither B300 (103) nor Thor (110).
inline bool needs_cupti_13(std::span<const int> gpus) {
  return std::ranges::any_of(gpus, [](int sm) { return sm > 101 && sm != 120 && sm != 121; });
}

/// The command that installs a CUPTI. Takes the driver's version if CUPTI 12 will not do.
inline std::string command_for_cupti(std::int64_t driver_version = 0) {
  if (driver_version == 0) return "pip install nvidia-cuda-cupti-cu12";
  return "pip install 'nvidia-cuda-cupti<" + std::to_string(driver_version / 1000) + '.' +
         std::to_string(driver_version % 1000 / 10 + 1) + "'";
}

/// Newest first. CUPTI works on drivers of its own major version and later, and from 13 on only
/// with Turing (75) and later GPUs.
inline std::vector<std::string> cupti_names(int driver_version = 13000,
                                            std::span<const int> gpus = {}) {
  int newest = driver_version / 1000;
  const int oldest = newest >= 13 && needs_cupti_13(gpus) ? 13 : 12;
  if (std::ranges::any_of(gpus, [](int sm) { return sm > 0 && sm < 75; }))
    newest = std::min(newest, oldest);
  std::vector<std::string> names;
  for (int major = newest; major >= oldest; --major)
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
  // After `pip install --target`, it is gputrace/lib among the packages.
  for (std::string& one : cupti_folders_in(std::string(own) + "/../../"))
    folders.push_back(std::move(one));
  const char* const path = std::getenv("PATH");
  for (std::string_view rest = path != nullptr ? path : ""; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    add_environment(folder);
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
  }
  return folders;
}

}  // namespace gputrace::trace
