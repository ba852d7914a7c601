// The files as they were before the traced run, from the notes and copies that the interposer made.
// Each later run is shown these, so that it starts as the first did. No real file is changed.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "launcher/isolation/file_view.h"
#include "trace/plan.h"

namespace gputrace {

/// gputrace's own output may go to a file, which the program then opens as /dev/stdout.
bool is_own_output(const std::filesystem::path& path);

class Originals {
 public:
  /// Call it after the traced run, which started at `began`.
  Originals(const std::filesystem::path& trace_folder, std::filesystem::file_time_type began);

  /// Caches stay as the traced run left them, so that nothing is compiled or downloaded again.
  void show_in(FileView& view) const;

  /// The files that were too large to copy. Later runs see them as the traced run left them.
  [[nodiscard]] std::vector<std::filesystem::path> too_large() const;

 private:
  struct Note {
    trace::Original original;
    /// Where the old contents are now.
    std::filesystem::path contents;
  };

  /// For each path, what the interposer found there first.
  std::map<std::filesystem::path, Note> notes_;
};

}  // namespace gputrace
