// How the commands that compare or measure give their result.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>

#include "launcher/cli/console.h"
#include "launcher/cli/options.h"
#include "launcher/cli/output_file.h"

namespace gputrace {

/// A result for stdout, and for the files that the options name.
class Answer {
 public:
  template <class Result>
  using Writers = std::map<Format, std::string (*)(const Result&)>;

  explicit Answer(const Options& options) {
    std::set<std::filesystem::path> paths;
    for (const auto& [format, path] : options.files) {
      files_.try_emplace(format, path);
      if (!path.starts_with("/dev/") &&
          !paths.insert(std::filesystem::absolute(path).lexically_normal()).second)
        throw UsageError(path + " is given for two purposes");
    }
  }

  template <class Result>
  void give(const Result& result, std::string (*as_text)(const Result&, bool),
            const Writers<Result>& writers) {
    for (const auto& [format, file] : files_) file.write(writers.at(format)(result));
    print(as_text(result, wants_colour(STDOUT_FILENO)));
  }

 private:
  std::map<Format, OutputFile> files_;
};

/// Tells why a gate has failed, if it has.
inline int status_for(std::span<const std::string> reasons) {
  for (const std::string& reason : reasons) tell("failed: " + reason);
  return reasons.empty() ? 0 : 1;
}

}  // namespace gputrace
