#include "launcher/saved/trace_reader.h"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "launcher/saved/density.h"

namespace gputrace {
namespace {

constexpr const char* too_dense = "it expands to far more than a trace of its size can hold";

/// gputrace compresses at gzip's level 1, which shrinks even a run of one byte only 230 times.
constexpr std::size_t most_expansion = 300;
/// Any file may expand to this much besides.
constexpr std::size_t free_expansion = std::size_t{16} << 20U;

}  // namespace

bool is_trace(const std::filesystem::path& file) {
  std::error_code error;
  return is_regular_file(file, error) && access(file.c_str(), R_OK) == 0 &&
         TraceReader().open(file);
}

TraceReader::TraceReader(const std::filesystem::path& path) {
  if (!open(path) && status_ != Z_DATA_ERROR) {
    throw std::runtime_error(path.string() + (is_cut_short()
                                                  ? " is cut short before its header ends"
                                                  : " is not a gputrace trace"));
  }
  std::string release;
  try {
    const nlohmann::json header = nlohmann::json::parse(line().value_or(""));
    format_ = static_cast<int>(within(header.at("version"), 1, std::numeric_limits<int>::max()));
    release = header.at("release");
  } catch (const std::exception& error) {
    throw corruption(error);
  }
  if (format_ > newest_format) {
    throw std::runtime_error(fmt::format(
        "{} has format {}, from gputrace {}, and this release reads up to {}: use a newer gputrace",
        path.string(), format_, release, newest_format));
  }
}

std::optional<std::string_view> TraceReader::line() {
  std::size_t end = buffer_.find('\n', start_);
  while (end == std::string::npos) {
    const std::size_t searched = buffer_.size() - start_;
    if (searched > longest_record) throw std::runtime_error("a record is longer than 64 MB");
    if (!fill()) break;
    end = buffer_.find('\n', searched);
  }
  if (!problem_.empty()) throw std::runtime_error(problem_);
  if (end == std::string::npos) return std::nullopt;
  const std::size_t start = std::exchange(start_, end + 1);
  return std::string_view(buffer_).substr(start, end - start);
}

std::string_view TraceReader::peek(std::size_t size) {
  while (buffer_.size() - start_ < size && fill()) {
  }
  if (!problem_.empty()) throw std::runtime_error(problem_);
  return std::string_view(buffer_).substr(start_, size);
}

void TraceReader::reserve(std::size_t bytes) {
  check_room(bytes);
  reserved_ += bytes;
}

void TraceReader::check_room(std::size_t bytes) const {
  // The part that compresses best may come first, so the limit goes by the whole file's size.
  if (reserved_ + bytes > most_memory_for(std::max<std::size_t>(file_size_, taken_)))
    throw std::runtime_error(too_dense);
}

bool TraceReader::is_cut_short() const { return status_ == Z_BUF_ERROR; }

Gap TraceReader::truncation(std::string_view what) const {
  return {"trace-truncated",
          fmt::format("{} is cut short, so {} may be missing.", path_.string(), what),
          "copy or save the trace again"};
}

std::runtime_error TraceReader::corruption(const std::exception& cause) const {
  // The libraries' own messages quote the file's bytes.
  const bool is_ours = dynamic_cast<const std::runtime_error*>(&cause) != nullptr;
  return std::runtime_error(fmt::format("{} is corrupt: {}", path_.string(),
                                        is_ours ? cause.what() : "a record is malformed"));
}

bool TraceReader::open(const std::filesystem::path& path) {
  path_ = path;
  gzFile file = gzopen(path.c_str(), "rbe");
  if (file == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  file_.reset(file, gzclose);
  std::error_code error;
  if (is_regular_file(path, error)) file_size_ = file_size(path, error);
  fill();
  return buffer_.starts_with(trace_signature);
}

bool TraceReader::fill() {
  constexpr unsigned block = 1U << 16U;
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t old_size = buffer_.size();
  buffer_.resize(old_size + block);
  const int count = gzread(file_.get(), &buffer_[old_size], block);
  buffer_.resize(old_size + static_cast<std::size_t>(std::max(count, 0)));
  gzerror(file_.get(), &status_);
  if (count < 0)
    problem_ = status_ == Z_ERRNO ? std::strerror(errno) : "its compressed data fails its check";
  expanded_ += buffer_.size() - old_size;
  // A pipe has no offset, and its compressed size is then taken to be a usual one.
  const auto offset = gzoffset(file_.get());
  taken_ = offset >= 0 ? static_cast<std::size_t>(offset) : expanded_ / 16;
  if (expanded_ > free_expansion + most_expansion * taken_) problem_ = too_dense;
  return count > 0 && problem_.empty();
}

std::int64_t within(std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) throw std::runtime_error("a number is out of range");
  return value;
}

}  // namespace gputrace
