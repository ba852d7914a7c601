// Opens a saved trace of any format. All are gzip files whose first line names the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "launcher/timeline/gap.h"

struct gzFile_s;

namespace gputrace {

inline constexpr const char* trace_suffix = ".gputrace";
inline constexpr int newest_format = 6;
/// How every trace starts, once it is decompressed.
inline constexpr std::string_view trace_signature = R"({"format":"gputrace",)";
inline constexpr std::size_t longest_record = std::size_t{64} << 20U;

/// Whether the file starts as a trace does.
bool is_trace(const std::filesystem::path& file);

class TraceReader {
 public:
  /// Reads the first line. Throws std::runtime_error, with the cause, for a file that is corrupt,
  /// foreign or newer.
  explicit TraceReader(const std::filesystem::path& path);

  [[nodiscard]] int format() const { return format_; }

  /// The views below last until the next read. Nothing at the end, where half a line does not
  /// count.
  std::optional<std::string_view> line();
  /// The next `size` bytes, or as many as there are.
  std::string_view peek(std::size_t size);
  void skip(std::size_t size) { start_ += size; }

  /// Counts memory that the reader's caller is about to take. Throws std::runtime_error if that is
  /// far more than any real trace of the file's size needs.
  void reserve(std::size_t bytes);
  /// The same, for memory that is freed again at once.
  void check_room(std::size_t bytes) const;

  [[nodiscard]] bool is_cut_short() const;
  /// The gap to report for a truncated file. `what` names the data that may have been lost.
  [[nodiscard]] Gap truncation(std::string_view what) const;
  /// What to throw for a file that makes no sense.
  [[nodiscard]] std::runtime_error corruption(const std::exception& cause) const;

 private:
  friend bool is_trace(const std::filesystem::path& file);
  TraceReader() = default;
  /// Returns whether the file starts with the signature.
  bool open(const std::filesystem::path& path);
  bool fill();

  std::filesystem::path path_;
  std::shared_ptr<gzFile_s> file_;
  std::string buffer_;
  std::size_t start_ = 0;
  int status_ = 0;
  std::string problem_;
  int format_ = 0;
  /// Zero for a pipe.
  std::uintmax_t file_size_ = 0;
  /// How much of the file has been read, and what that has expanded to.
  std::size_t taken_ = 0;
  std::size_t expanded_ = 0;
  std::size_t reserved_ = 0;
};

/// Sums and differences of a few such times cannot overflow.
inline constexpr std::int64_t latest_time = std::int64_t{1} << 58U;
inline constexpr std::int64_t latest_date = std::int64_t{1} << 62U;

/// Nothing in a file is trusted. Throws std::runtime_error.
std::int64_t within(std::int64_t value, std::int64_t least, std::int64_t most);

}  // namespace gputrace
