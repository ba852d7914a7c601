// The lines above a table: the names of its columns, their units, and a caption.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gputrace {

class Headings {
 public:
  /// Takes the heading lines in turn. The first after a row starts a new table.
  void add(std::string_view line);
  /// Ends the headings, since a row has followed them.
  void close(std::string_view row);
  void clear();

  /// Changes when the headings do.
  [[nodiscard]] std::size_t hash() const { return hash_; }

  /// Whether `row` is comma-separated values under these headings.
  [[nodiscard]] bool is_csv(std::string_view row) const;

  /// What stands above the characters of `row` from `begin` up to `end`, if it is a row of the
  /// table.
  [[nodiscard]] std::string column_of(std::string_view row, std::size_t begin,
                                      std::size_t end) const;

  /// The last line that names no columns of `row`, and has a unit or speaks of time.
  [[nodiscard]] std::string_view caption_of(std::string_view row) const;

 private:
  std::vector<std::string> lines_;
  std::size_t hash_ = 0;
  bool is_closed_ = false;
  /// The lines are a table's column headings, and so do not apply to a line that is not its row.
  bool heads_table_ = false;
};

}  // namespace gputrace
