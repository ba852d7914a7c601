// Takes lines of output apart, so that those of two runs can be matched.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/output/numbers.h"

namespace gputrace {

struct Figure {
  /// Points into its stream's text.
  std::string_view text;
  /// Null if it belongs to no series, like the numbers in a progress bar.
  const Series* series = nullptr;
  const trace::SeenValue* seen = nullptr;
};

/// A part of a line that may differ between runs: a number, an id, a path or a name with digits.
struct Field {
  std::string_view text;
  std::vector<Figure> figures;
  /// It is a timing or a time of day, and so cannot be used to identify the line.
  bool always_differs = false;
  /// The word before it makes it an id, such as that of a thread.
  bool is_called_id = false;
};

struct OutputLine {
  const OutputStream* stream = nullptr;
  std::string_view text;
  /// The line without its fields, its units and its padding.
  std::string shape;
  /// The first is the name of its file, which is empty for printed output.
  std::vector<Field> fields;
  /// The last line before it that holds no timing.
  std::string_view heading;
};

/// It points into the streams.
class OutputLines {
 public:
  explicit OutputLines(std::span<const OutputStream> streams,
                       std::span<const trace::SeenValue> values = {});
  OutputLines(const OutputLines&) = delete;
  OutputLines& operator=(const OutputLines&) = delete;
  ~OutputLines() = default;

  /// Calls `visit` with each line that holds a number.
  void for_each(const std::function<void(OutputLine&&)>& visit) const;

 private:
  std::span<const OutputStream> streams_;
  std::deque<Series> series_;
};

}  // namespace gputrace
