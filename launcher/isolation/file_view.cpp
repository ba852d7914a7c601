#include "launcher/isolation/file_view.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <system_error>
#include <utility>

#include "launcher/support/words.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;

/// The sticky bit means nothing on a file, and so can mark a placeholder.
constexpr mode_t placeholder_mode = S_IFREG | S_ISVTX | S_IRUSR | S_IWUSR;

[[noreturn]] void fail_with(int error) { throw std::system_error(error, std::generic_category()); }

/// The result of lstat, or all zeros if the path does not exist.
struct stat link_status(const std::string& real) {
  struct stat status{};
  lstat(real.empty() ? "/" : real.c_str(), &status);
  return status;
}

mode_t mode_of(const std::string& real) { return link_status(real).st_mode; }

/// The root is the empty path, so that every other is its parent, a slash and a name.
std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

bool lies_in(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::vector<std::string> names_in(const std::string& real) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(real + '/'))
    names.push_back(entry.path().filename());
  return names;
}

/// In reverse, so that the next name is at the back.
void push_names(std::string_view path, std::vector<std::string>& names) {
  if (path.ends_with('/')) names.emplace_back();
  for (std::size_t slash = 0; slash != npos; path = path.substr(0, slash)) {
    slash = path.rfind('/');
    if (slash + 1 < path.size()) names.emplace_back(path.substr(slash + 1));
  }
}

/// Writes in place to keep the inode, since the placeholder may have hard links.
void copy_into_placeholder(const std::string& placeholder, const std::string& real,
                           bool with_contents) {
  try {
    if (with_contents) {
      fs::copy_file(real, placeholder, fs::copy_options::overwrite_existing);
      fs::last_write_time(placeholder, fs::last_write_time(real));
    } else {
      fs::resize_file(placeholder, 0);
    }
    chmod(placeholder.c_str(), (mode_of(real) & ACCESSPERMS) | S_IRUSR | S_IWUSR);
  } catch (const std::system_error&) {
    chmod(placeholder.c_str(), placeholder_mode);
    std::ofstream(placeholder) << real;
    throw;
  }
}

std::string joined(const std::string& folder, const std::string& name) {
  return folder + '/' + name;
}

/// "/proc/self" means the traced thread, and not gputrace.
std::string child_of(const std::string& folder, const std::string& name, pid_t thread) {
  const bool is_self = folder == "/proc" && (name == "self" || name == "thread-self");
  return joined(folder, is_self ? std::to_string(thread) : name);
}

/// Only a folder may be followed by more of the path, though one that is yet to be made may have a
/// trailing slash. Takes the result of mode_of, and the errno that it left.
void check_what_follows(mode_t mode, const std::vector<std::string>& names) {
  const bool is_last = names.empty() || (mode == 0 && names.size() == 1 && names[0].empty());
  if (!is_last && !S_ISDIR(mode)) fail_with(mode == 0 ? errno : ENOTDIR);
}

/// The target of the link at `path`, which is the `count`-th link followed. Nothing for a link in
/// /proc to a pipe or to a deleted file.
std::optional<std::string> target_of(const std::string& path, const std::string& real, int count,
                                     bool is_last) {
  constexpr int most_links = 40;
  if (count > most_links) fail_with(ELOOP);
  std::string target = fs::read_symlink(real);
  const bool is_nameless =
      lies_in(path, "/proc") &&
      (target.starts_with('/') ? mode_of(target) == 0 : target.find(':') != npos);
  if (!is_nameless) return target;
  if (!is_last) fail_with(ENOENT);
  return std::nullopt;
}

}  // namespace

FileView::FileView(const fs::path& layer, const fs::path& shared)
    : layer_(weakly_canonical(layer)), shared_(weakly_canonical(shared)) {
  create_directories(layer);
}

void FileView::hide(const std::string& path) {
  if (is_covered(path) || !exists(parent_of(path))) return;
  mirror_folder(parent_of(path));
  mark_covered(path);
}

void FileView::show_folder(const std::string& path) {
  if (exists(path)) return;
  show_folder(parent_of(path));
  hide(path);
  fs::create_directory(layer_ + path);
}

void FileView::show_in_place_of(const std::string& path, const std::string& real) {
  show_folder(parent_of(path));
  hide(path);
  fs::remove_all(layer_ + path);
  mirror(path, real);
}

FileView::Resolved FileView::resolve(const std::string& path, bool follows_last,
                                     pid_t thread) const {
  Resolved found;
  std::vector<std::string> names;
  push_names(path, names);
  for (int links = 0; !names.empty();) {
    const std::string name = std::move(names.back());
    names.pop_back();
    if (name == "..") found.path = parent_of(found.path);
    if (name.empty() || name == "." || name == "..") continue;
    const std::string next = child_of(found.path, name, thread);
    const std::string real = locate(next);
    found.is_diverted = found.is_diverted || next == layer_ || is_covered(next);
    const mode_t mode = mode_of(real);
    if (!S_ISLNK(mode) || (!follows_last && names.empty())) {
      check_what_follows(mode, names);
      found.path = next == layer_ ? "" : next;
      continue;
    }
    const std::optional<std::string> target = target_of(next, real, ++links, names.empty());
    if (!target) return {.is_nameless = true};
    if (target->starts_with('/')) found.path.clear();
    push_names(*target, names);
  }
  return found;
}

bool FileView::exists(const std::string& path) const { return mode_of(locate(path)) != 0; }

bool FileView::is_shared(const std::string& path, Access access) const {
  if (is_covered(path)) return false;
  // Other processes reach shared memory by these names. A folder there is storage like any other.
  if (lies_in(path, "/dev/shm") && !lies_in(path, shared_))
    return parent_of(path) == "/dev/shm" && access != Access::create && !S_ISDIR(mode_of(path));
  return lies_in(path, "/proc") || lies_in(path, "/sys") || lies_in(path, "/dev") ||
         lies_in(path, shared_);
}

std::string FileView::name_of(const std::string& real) const {
  if (real == layer_) return "/";
  return lies_in(real, layer_) ? real.substr(layer_.size()) : real;
}

std::string FileView::place_for(const std::string& path, Access access) {
  if (is_shared(path, access)) {
    if (access == Access::write || access == Access::overwrite) note_written(path, 0);
    return path;
  }
  const bool is_real_folder = !is_covered(path) && S_ISDIR(mode_of(path));
  switch (access) {
    case Access::read:
    case Access::status:
    case Access::open:
      if (access == Access::read || !is_real_folder || !changed_folders_.contains(path))
        return path.empty() ? "/" : locate(path);
      if (access == Access::open) fill_folder(path);
      break;
    case Access::write:
    case Access::overwrite:
    case Access::touch:
      return place_for_writing(path, access);
    case Access::create_within:
      check_folder_is_writable(path);
      mirror_folder(path);
      break;
    case Access::create:
      if (exists(path)) fail_with(EEXIST);
      [[fallthrough]];
    case Access::remove:
    case Access::move:
      if (path.empty()) fail_with(EBUSY);
      check_folder_is_writable(parent_of(path));
      // Only an empty folder can be removed, so what lies deeper does not matter.
      if (is_real_folder && access == Access::remove) {
        fill_folder(path);
        if (fs::is_empty(layer_ + path)) mark_covered(path);
      } else {
        cover(path);
      }
  }
  return layer_ + path;
}

std::string FileView::place_for_return(const std::string& folder) {
  return place_for(folder, listed_folders_.contains(folder) ? Access::open : Access::read);
}

void FileView::note_rename(const std::string& from, const std::string& to) {
  const auto first = written_at_.lower_bound(from);
  const std::vector<std::pair<std::string, std::size_t>> near(first,
                                                              written_at_.lower_bound(from + '0'));
  for (const auto& [path, position] : near) {
    if (lies_in(path, from)) note_written(to + path.substr(from.size()), written_[position].offset);
  }
}

std::vector<WrittenFile> FileView::written() const {
  std::vector<WrittenFile> files;
  for (WrittenFile file : written_) {
    const std::string path = file.path;
    file.stored_at = locate(path);
    const bool is_own = is_covered(path) ? file.stored_at == layer_ + path : lies_in(path, "/dev");
    if (is_own && !lies_in(path, shared_) && S_ISREG(mode_of(file.stored_at)))
      files.push_back(std::move(file));
  }
  return files;
}

bool FileView::is_covered(const std::string& path) const {
  for (std::string_view rest = path; !rest.empty(); rest = rest.substr(0, rest.rfind('/'))) {
    if (covered_.contains(rest)) return true;
  }
  return false;
}

std::string FileView::locate(const std::string& path) const {
  if (!is_covered(path)) return path;
  std::string real = layer_ + path;
  if (mode_of(real) == placeholder_mode) std::getline(std::ifstream(real), real, '\0');
  return real;
}

/// The layer's own folders are all writable, so this checks the real folder's permissions.
void FileView::check_folder_is_writable(const std::string& folder) const {
  if (!is_covered(folder) && access((folder + "/.").c_str(), W_OK) != 0) fail_with(errno);
}

void FileView::mirror_folder(const std::string& folder) const {
  const std::string mirrored = layer_ + folder;
  if (is_covered(folder) || mode_of(mirrored) != 0) return;
  mirror_folder(parent_of(folder));
  fs::create_directory(mirrored);
  chmod(mirrored.c_str(), mode_of(folder) | S_IRWXU);
}

/// Makes the layer's `path` stand for `real`, and for all that is in it.
void FileView::mirror(const std::string& path, const std::string& real) const {
  const std::string mirrored = layer_ + path;
  const mode_t mode = mode_of(real);
  if (S_ISDIR(mode)) {
    fs::create_directory(mirrored);
    for (const std::string& name : names_in(real)) mirror(joined(path, name), joined(real, name));
  } else if (S_ISLNK(mode)) {
    fs::copy_symlink(real, mirrored);
  } else if (mode != 0) {
    if (!(std::ofstream(mirrored) << real).flush()) fail_with(errno);
    chmod(mirrored.c_str(), placeholder_mode);
    // A file system that has no sticky bit would show the run the placeholder itself.
    if (mode_of(mirrored) != placeholder_mode) fail_with(EOPNOTSUPP);
  }
}

void FileView::mark_covered(const std::string& path) {
  covered_.insert(path);
  changed_folders_.insert(parent_of(path));
}

void FileView::cover(const std::string& path) {
  if (is_covered(path)) return;
  mirror_folder(parent_of(path));
  if (S_ISDIR(mode_of(path))) {
    mirror_folder(path);
    for (const std::string& name : names_in(path)) cover(joined(path, name));
  } else {
    mirror(path, path);
  }
  mark_covered(path);
}

/// Gives the layer's folder an entry for each of the real one's, so that it can be listed.
void FileView::fill_folder(const std::string& folder) {
  mirror_folder(folder);
  listed_folders_.insert(folder);
  for (const std::string& name : names_in(folder)) {
    const std::string path = joined(folder, name);
    if (S_ISDIR(mode_of(path))) {
      mirror_folder(path);
    } else {
      cover(path);
    }
  }
}

std::string FileView::place_for_writing(const std::string& path, Access access) {
  const std::string real = locate(path);
  std::string own = layer_ + path;
  const mode_t mode = mode_of(real);
  if (mode == 0) {
    if (access == Access::touch) fail_with(ENOENT);
    check_folder_is_writable(parent_of(path));
    cover(path);
  } else if (real != own) {
    // A pipe or a device holds no bytes of the user's.
    if (!S_ISREG(mode)) return access == Access::touch ? "" : place_for(path, Access::read);
    if (access != Access::touch && ::access(real.c_str(), W_OK) != 0) fail_with(errno);
    cover(path);
    copy_into_placeholder(own, real, access != Access::overwrite);
  }
  if (access != Access::touch)
    note_written(path, access == Access::write ? link_status(own).st_size : 0);
  return own;
}

void FileView::note_written(const std::string& path, std::int64_t offset) {
  const auto [known, is_new] = written_at_.try_emplace(path, written_.size());
  if (is_new) written_.push_back({path, offset});
  written_[known->second].offset = std::min(written_[known->second].offset, offset);
}

}  // namespace gputrace
