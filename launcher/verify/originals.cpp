#include "launcher/verify/originals.h"

#include <sys/stat.h>

#include <chrono>
#include <fstream>

#include "launcher/support/words.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;
using State = trace::Original::State;

fs::file_time_type modified_at(const trace::Original& original) {
  using namespace std::chrono;
  return file_clock::from_sys(sys_time<nanoseconds>(nanoseconds(original.modified_ns)));
}

fs::path without_links(fs::path path, bool follows_last) {
  std::error_code error;
  if (!path.has_filename()) path = path.parent_path();
  return follows_last ? weakly_canonical(path, error)
                      : weakly_canonical(path.parent_path(), error) / path.filename();
}

bool stays_as_it_is(const fs::path& path) {
  std::error_code error;
  const fs::path within = is_directory(path, error) ? path / "any" : path;
  return is_a_cache(within) ||
         lower_case(shown_name(within).parent_path().native()).find("cache") != npos ||
         is_own_output(path) || path.native().starts_with("/proc/") ||
         path.native().starts_with("/sys/");
}

}  // namespace

bool is_own_output(const fs::path& path) {
  std::error_code error;
  return equivalent(path, "/dev/stdout", error) || equivalent(path, "/dev/stderr", error);
}

Originals::Originals(const fs::path& trace_folder, fs::file_time_type began) {
  std::error_code error;
  for (const auto& entry :
       fs::directory_iterator(trace_folder / environment::originals_folder, error)) {
    Note note{.contents = entry.path().string() + trace::Original::copy_suffix};
    std::ifstream file(entry.path(), std::ios::binary);
    std::string name;
    std::string new_name;
    if (entry.path().has_extension() ||
        !file.read(reinterpret_cast<char*>(&note.original), sizeof note.original) ||
        !std::getline(file, name, '\0'))
      continue;
    // A temporary file may have been made by a call that no hook sees.
    if (note.original.is_leaving && modified_at(note.original) > began) continue;
    if (std::getline(file, new_name, '\0')) note.contents = without_links(new_name, false);
    if (note.original.state == State::kept) {
      permissions(note.contents, static_cast<fs::perms>(note.original.mode) & fs::perms::all,
                  error);
      last_write_time(note.contents, modified_at(note.original), error);
    }
    const fs::path path = without_links(name, note.original.follows_link);
    if (stays_as_it_is(path)) continue;
    Note& first = notes_.try_emplace(path, note).first->second;
    if (note.original.noted_at < first.original.noted_at) first = note;
  }
}

void Originals::show_in(FileView& view) const {
  // A note on a path is outdated if a folder above it had already been created or moved away.
  const auto is_outdated = [&](const fs::path& path, const Note& note) {
    for (fs::path above = path.parent_path(); above.has_relative_path();
         above = above.parent_path()) {
      const auto outer = notes_.find(above);
      if (outer != notes_.end() && outer->second.original.state != State::folder &&
          outer->second.original.noted_at < note.original.noted_at)
        return true;
    }
    return false;
  };
  for (const auto& [path, note] : notes_) {
    if (is_outdated(path, note)) continue;
    try {
      switch (note.original.state) {
        case State::absent:
          view.hide(path);
          break;
        case State::folder:
          view.show_folder(path);
          break;
        case State::kept:
        case State::moved:
          if (exists(symlink_status(note.contents))) view.show_in_place_of(path, note.contents);
          break;
        case State::not_kept:
          break;
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // Something else stands in the way by now. The run sees that, and can harm nothing by it.
    }
  }
}

std::vector<fs::path> Originals::too_large() const {
  std::vector<fs::path> paths;
  for (const auto& [path, note] : notes_) {
    if (note.original.state == State::not_kept && S_ISREG(note.original.mode))
      paths.push_back(path);
  }
  return paths;
}

}  // namespace gputrace
