#include "launcher/verify/originals.h"

#include <chrono>
#include <climits>
#include <fstream>
#include <ranges>

#include "trace/environment.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;
using trace::Original;

struct Note {
  Original original;
  fs::path file;

  [[nodiscard]] fs::file_time_type modified() const {
    using namespace std::chrono;
    return file_clock::from_sys(sys_time<nanoseconds>(nanoseconds(original.modified_ns)));
  }
};

/// For each path, what the interposer found there first.
std::map<fs::path, Note> notes_in(const fs::path& folder, fs::file_time_type began) {
  std::map<fs::path, Note> notes;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    Note note{.file = entry.path()};
    std::ifstream file(note.file, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(&note.original), sizeof note.original)) continue;
    std::string path(std::min<std::size_t>(note.original.path_length, PATH_MAX), '\0');
    file.read(path.data(), std::ssize(path));
    if (note.original.is_leaving && note.modified() > began) continue;
    Note& first = notes.try_emplace(fs::weakly_canonical(path, error), note).first->second;
    if (note.original.noted_at < first.original.noted_at) first = note;
  }
  return notes;
}

void extract(const Note& note, const fs::path& copy) {
  std::ifstream from(note.file, std::ios::binary);
  from.seekg(static_cast<std::streamoff>(sizeof note.original + note.original.path_length));
  std::ofstream to;
  to.exceptions(std::ios::failbit | std::ios::badbit);
  to.open(copy, std::ios::binary);
  if (from.peek() != EOF) to << from.rdbuf();
  to.close();
  permissions(copy, static_cast<fs::perms>(note.original.mode) & fs::perms::mask);
  last_write_time(copy, note.modified());
}

void copy_with_time(const fs::path& from, const fs::path& to) {
  copy_file(from, to, fs::copy_options::overwrite_existing);
  std::error_code not_the_owner;
  last_write_time(to, last_write_time(from), not_the_owner);
}

void replace_file(const fs::path& path, const std::optional<fs::path>& copy) {
  if (copy) {
    create_directories(path.parent_path());
    copy_with_time(*copy, path);
  } else if (is_regular_file(path)) {
    remove(path);
  }
}

}  // namespace

Originals::Originals(fs::path folder) : folder_(std::move(folder)) { create_directory(folder_); }

std::vector<std::string> Originals::adopt(std::span<const OutputStream> output,
                                          const fs::path& trace_folder) {
  const std::map<fs::path, Note> notes =
      notes_in(trace_folder / environment::originals_folder, began_);
  const auto state_of = [&](const fs::path& path) {
    const auto note = notes.find(path);
    return note != notes.end() ? note->second.original.state : Original::State::not_kept;
  };
  std::vector<std::string> not_kept;
  for (const OutputStream& stream : output) {
    std::error_code error;
    const fs::path path = fs::canonical(stream.name, error);
    // gputrace's own output may go to a file that the program opens as /dev/stdout.
    if (!stream.is_a_file() || error || files_.contains(path) ||
        equivalent(path, "/dev/stdout", error) || equivalent(path, "/dev/stderr", error))
      continue;
    if (state_of(path) == Original::State::not_kept) {
      not_kept.push_back(stream.name);
      continue;
    }
    Copies copies;
    if (state_of(path) == Original::State::kept)
      extract(notes.at(path), copies.original.emplace(new_copy()));
    copies.first_result = copies.original;
    if (is_first_run_) copy_with_time(path, copies.first_result.emplace(new_copy()));
    files_[path] = copies;
    for (fs::path parent = path.parent_path(); state_of(parent) == Original::State::absent;
         parent = parent.parent_path())
      new_folders_.insert(parent);
  }
  is_first_run_ = false;
  return not_kept;
}

void Originals::put_back() const {
  for (const auto& [path, copies] : files_) replace_file(path, copies.original);
  std::error_code not_empty;
  for (const fs::path& folder : new_folders_ | std::views::reverse) remove(folder, not_empty);
}

void Originals::put_back_first_results() const {
  for (const auto& [path, copies] : files_) replace_file(path, copies.first_result);
}

fs::path Originals::new_copy() { return folder_ / std::to_string(++copies_); }

}  // namespace gputrace
