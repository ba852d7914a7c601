#include "launcher/timeline/result_files.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>
#include <map>
#include <string>
#include <unordered_set>

#include "launcher/support/units.h"
#include "launcher/support/words.h"
#include "launcher/timeline/output_filter.h"
#include "trace/environment.h"
#include "trace/records.h"

namespace gputrace {
namespace {

/// A file that is over the limit is judged by this much of its start.
constexpr std::size_t sample_size = 64U << 10U;

struct Listed {
  trace::WrittenFile file;
  std::filesystem::path path;
};

/// One entry for each file, with its last name and the least size at which it was opened.
std::vector<Listed> read_list(const std::filesystem::path& list, std::vector<Gap>& gaps) {
  std::vector<Listed> all;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> known;
  std::ifstream entries(list, std::ios::binary);
  for (trace::WrittenFile file{};
       entries.read(reinterpret_cast<char*>(&file), sizeof file) && file.path_length < PATH_MAX;) {
    std::string path(file.path_length, '\0');
    entries.read(path.data(), std::ssize(path));
    const auto own = known.find({file.device, file.inode});
    if (file.offset == trace::WrittenFile::too_many) {
      add_once(gaps, {result_file_gap,
                      fmt::format("A process opened files for writing over {} times. Later ones "
                                  "were not read.",
                                  trace::WrittenFile::most_for_each_process),
                      "print the results, or write them first"});
    } else if (own != known.end()) {
      Listed& earlier = all[own->second];
      earlier.path = path;
      if (file.offset >= 0) earlier.file.offset = std::min(earlier.file.offset, file.offset);
    } else if (file.offset >= 0) {
      known[{file.device, file.inode}] = all.size();
      all.push_back({file, path});
    }
  }
  return all;
}

/// Compilers and frameworks leave code, caches and profiles, with numbers that nobody publishes.
bool is_a_by_product(const std::filesystem::path& path) {
  constexpr std::array suffixes{".py", ".c",   ".cc", ".cpp", ".h",    ".hpp", ".cu",
                                ".cl", ".ptx", ".s",  ".ii",  ".html", ".svg", ".sh"};
  return std::ranges::count(suffixes, path.extension()) > 0 ||
         path.native().starts_with("/proc/") || path.native().starts_with("/sys/") ||
         path.filename().native().starts_with('.') || is_a_cache(path);
}

bool names_a_timing(std::string_view line) {
  if (speaks_of_timing(line)) return true;
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (is_digit(line[at - 1]) && !is_digit(line[at]) && suffix_of(line.substr(at)).unit)
      return true;
  }
  return false;
}

void for_each_line(std::string_view text, const auto& visit) {
  for (std::size_t end = text.find('\n'); end != npos; end = text.find('\n')) {
    visit(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
}

/// Whether the file's name or text mentions a timing. That keeps data files, and the user's own
/// text, out of the evidence.
bool holds_results(const std::filesystem::path& name, std::string_view lines) {
  bool found = names_a_timing(name.stem().native());
  // Results come first, under their headings, or last, after a log.
  for (const std::string_view end :
       {lines.substr(0, sample_size),
        lines.substr(lines.size() - std::min(lines.size(), sample_size))})
    for_each_line(end, [&](std::string_view line) { found = found || names_a_timing(line); });
  return found;
}

class ResultReader {
 public:
  explicit ResultReader(std::span<const OutputStream> printed) : printed_(printed) {}

  void read(const WrittenFile& written) {
    const std::filesystem::path name = shown_name(written.path);
    std::error_code error;
    const std::uintmax_t end = file_size(written.stored_at, error);
    if (is_a_by_product(written.path) || error || std::cmp_less_equal(end, written.offset)) return;
    const std::uintmax_t size = end - static_cast<std::uintmax_t>(written.offset);
    const bool fits = size <= std::min(ResultFiles::most_bytes, room_);
    std::string bytes = bytes_of(written.stored_at, written.offset, std::min(size, sample_size));
    if (bytes.find('\0') != npos) return;
    if (fits && size > sample_size) bytes = bytes_of(written.stored_at, written.offset, size);

    OutputFilter filter;
    std::string kept;
    filter.add(heading_before(written) + bytes, kept);
    filter.finish(kept);
    if (!holds_results(name, kept)) return;
    if (!fits) return add_gap(name);
    room_ -= size;
    OutputStream& file = found.files.emplace_back(OutputStream{name, without_printed_lines(kept)});
    if (!file.is_a_file()) file.name.insert(0, "./");
  }

  ResultFiles found;

 private:
  static std::string bytes_of(const std::filesystem::path& path, std::int64_t offset,
                              std::size_t size) {
    std::string bytes(size, '\0');
    std::ifstream file(path, std::ios::binary);
    file.seekg(offset).read(bytes.data(), std::ssize(bytes));
    bytes.resize(static_cast<std::size_t>(file.gcount()));
    return bytes;
  }

  /// Rows that are added to a table stand under the heading that an earlier run wrote.
  static std::string heading_before(const WrittenFile& written) {
    const std::string start =
        bytes_of(written.stored_at, 0,
                 std::min(static_cast<std::size_t>(written.offset), OutputFilter::longest_line));
    const std::string first = start.substr(0, start.find('\n') + 1);
    return find_number(first) == npos ? first : "";
  }

  void add_gap(const std::filesystem::path& name) {
    if (found.gaps.size() >= 3) return;
    found.gaps.push_back({result_file_gap,
                          fmt::format("{} may hold timings, and was not read: the limits are 16 MB "
                                      "for a file and 64 MB for all.",
                                      name.native()),
                          "write the results to a small file of their own, or print them"});
  }

  /// As when a log goes to both the terminal and a file.
  std::string without_printed_lines(std::string_view lines) {
    std::unordered_set<std::string_view> own;
    for_each_line(lines, [&](std::string_view line) { own.insert(line); });
    for (const OutputStream& stream : printed_)
      for_each_line(stream.text, [&](std::string_view line) { own.erase(line); });
    std::string kept;
    for_each_line(lines, [&](std::string_view line) {
      if (own.contains(line) || find_number(line) == npos) (kept += line) += '\n';
    });
    return kept;
  }

  std::span<const OutputStream> printed_;
  std::uintmax_t room_ = ResultFiles::most_bytes_in_all;
};

}  // namespace

std::vector<WrittenFile> read_written_list(const std::filesystem::path& raw_folder,
                                           std::vector<Gap>& gaps) {
  std::vector<WrittenFile> found;
  for (const auto& [file, path] : read_list(raw_folder / environment::written_files, gaps)) {
    // The name may have been given to a pipe or a device since.
    struct stat status{};
    if (lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        file.device == status.st_dev && file.inode == status.st_ino)
      found.push_back({path, file.offset, path});
  }
  return found;
}

bool is_a_cache(const std::filesystem::path& path) {
  return std::ranges::any_of(shown_name(path).parent_path(), [](const std::filesystem::path& part) {
    return part.native().starts_with('.') || part.native().starts_with("torchinductor_") ||
           part == "site-packages" || part == "__pycache__";
  });
}

std::filesystem::path shown_name(const std::filesystem::path& path) {
  std::error_code no_folder;
  const auto relative = path.lexically_relative(std::filesystem::current_path(no_folder));
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

ResultFiles read_result_files(std::span<const WrittenFile> written,
                              std::span<const OutputStream> printed) {
  ResultReader reader(printed);
  for (const WrittenFile& file : written) reader.read(file);
  return std::move(reader.found);
}

}  // namespace gputrace
