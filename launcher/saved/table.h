// The one shape that all of format 2 has: tables of integers and texts, as Protocol Buffers.
//
// A table is stored by column, and each integer as its difference from the one above, which is
// what makes a loop of launches compress well.
#pragma once

#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gputrace {

using Row = std::vector<std::int64_t>;

class TableWriter {
 public:
  void add(std::span<const std::int64_t> row);
  void add_text(std::string_view text);

  /// Whether it should be written before more is added.
  [[nodiscard]] bool is_full() const;
  /// Returns the message, and starts a new one.
  std::string take();

 private:
  std::size_t size_ = 0;
  std::vector<Row> columns_;
  std::string texts_;
};

/// How many rows a message says that it has, without unpacking them.
std::size_t row_count_of(std::string_view message);

/// Throws for a message that makes no sense.
class Table {
 public:
  explicit Table(std::string_view message);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// A column that the table lacks is all zero, so later formats can add columns.
  [[nodiscard]] std::int64_t at(std::size_t row, std::size_t column) const {
    return column < columns_.size() && !columns_[column].empty() ? columns_[column][row] : 0;
  }
  [[nodiscard]] std::string_view text(std::size_t position) const { return texts_.at(position); }

 private:
  std::size_t size_ = 0;
  std::vector<Row> columns_;
  std::vector<std::string_view> texts_;
};

}  // namespace gputrace
