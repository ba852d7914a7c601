// How the commands that compare or measure give their result.
#pragma once

#include <unistd.h>

#include <optional>
#include <span>
#include <string>

#include "launcher/cli/console.h"
#include "launcher/cli/options.h"
#include "launcher/cli/output_file.h"

namespace gputrace {

/// A result for stdout, and for the file that --json names.
class Answer {
 public:
  explicit Answer(const Options& options) {
    if (options.files.contains(Format::json)) json_.emplace(options.files.at(Format::json));
  }

  template <class Result>
  void give(const Result& result, std::string (*as_text)(const Result&, bool),
            std::string (*as_json)(const Result&)) {
    if (json_) json_->write(as_json(result));
    print(as_text(result, wants_colour(STDOUT_FILENO)));
  }

 private:
  std::optional<OutputFile> json_;
};

/// Tells why a gate has failed, if it has.
inline int status_for(std::span<const std::string> reasons) {
  for (const std::string& reason : reasons) tell("failed: " + reason);
  return reasons.empty() ? 0 : 1;
}

}  // namespace gputrace
