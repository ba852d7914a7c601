// One run's own view of the files. The run reads the real ones, and all that it changes goes into a
// layer: a private folder that mirrors their paths. So /home/me/out.csv is written as
// LAYER/home/me/out.csv, and nothing ever has to be put back.
//
// A path is *covered* once the layer alone speaks for it and for all below it. To cover a file, the
// layer gets a *placeholder*, which only names the real one. The kernel can then rename, link or
// remove the placeholder with all its usual rules and errors. The real file's contents are copied
// into it when it is first written to.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "launcher/timeline/result_files.h"

namespace gputrace {

/// What a system call does to a path.
enum class Access : std::uint8_t {
  /// Reads it, runs it, or makes it the working directory.
  read,
  /// Asks for its status, as stat does. For a folder, that must be the one which `open` would list.
  status,
  open,
  /// Opens it for writing, with its old contents or without them.
  write,
  overwrite,
  /// Changes its mode, owner, times or attributes.
  touch,
  /// Makes a folder, a symbolic link, a pipe or a socket.
  create,
  /// Makes a file with no name in this folder.
  create_within,
  /// Removes it, or puts something else in its place.
  remove,
  /// Gives it another name.
  move,
};

/// Its functions throw std::system_error with the error that the system call is to fail with.
class FileView {
 public:
  /// The folder `shared` is written to directly, as /proc, /sys and /dev are.
  FileView(const std::filesystem::path& layer, const std::filesystem::path& shared);

  /// These set the view up. Call them for a folder before what is in it.
  void hide(const std::string& path);
  void show_folder(const std::string& path);
  void show_in_place_of(const std::string& path, const std::string& real);

  struct Resolved {
    /// Absolute, and free of links.
    std::string path;
    /// Resolving it went through the layer, so the kernel would not find it by the original path.
    bool is_diverted = false;
    /// It is an open pipe, socket or deleted file, which has no path.
    bool is_nameless = false;
  };
  /// Walks an absolute path as the kernel would for that thread.
  [[nodiscard]] Resolved resolve(const std::string& path, bool follows_last, pid_t thread) const;

  [[nodiscard]] bool exists(const std::string& path) const;
  [[nodiscard]] bool is_shared(const std::string& path, Access access) const;
  /// Takes a real path, such as that of a working directory, and gives the run's name for it.
  [[nodiscard]] std::string name_of(const std::string& real) const;

  /// Readies the layer, and gives the real path that the call is to use. It is empty if the call is
  /// to succeed without doing anything.
  std::string place_for(const std::string& path, Access access);
  /// The same for `..` of an open folder, which must be the very folder that was opened before.
  std::string place_for_return(const std::string& folder);
  void note_rename(const std::string& from, const std::string& to);

  /// The files that the run has written, in the order in which it opened them. `stored_at` equals
  /// `path` for one in a shared place.
  [[nodiscard]] std::vector<WrittenFile> written() const;

 private:
  [[nodiscard]] bool is_covered(const std::string& path) const;
  /// Where its contents are now.
  [[nodiscard]] std::string locate(const std::string& path) const;
  void check_folder_is_writable(const std::string& folder) const;
  void mirror_folder(const std::string& folder) const;
  void mirror(const std::string& path, const std::string& real) const;
  void mark_covered(const std::string& path);
  void cover(const std::string& path);
  void fill_folder(const std::string& folder);
  std::string place_for_writing(const std::string& path, Access access);
  void note_written(const std::string& path, std::int64_t offset);

  std::string layer_;
  std::string shared_;
  std::set<std::string, std::less<>> covered_;
  /// Real folders with a covered entry, and those of them that have been opened since.
  std::set<std::string> changed_folders_;
  std::set<std::string> listed_folders_;
  std::vector<WrittenFile> written_;
  std::map<std::string, std::size_t> written_at_;
};

}  // namespace gputrace
