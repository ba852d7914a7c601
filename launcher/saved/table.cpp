#include "launcher/saved/table.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "launcher/saved/trace_reader.h"

namespace gputrace {
namespace {

constexpr protozero::pbf_tag_type size_field = 1;
constexpr protozero::pbf_tag_type text_field = 2;
constexpr protozero::pbf_tag_type first_column_field = 3;
constexpr std::size_t most_columns = 32;
constexpr std::size_t most_rows = 8192;
constexpr std::size_t full_of_text = std::size_t{1} << 20U;

/// Handles and device times use all 64 bits, so the arithmetic wraps.
std::int64_t wrapped(std::uint64_t value) { return static_cast<std::int64_t>(value); }

}  // namespace

void TableWriter::add(std::span<const std::int64_t> row) {
  ++size_;
  columns_.resize(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) columns_[i].push_back(row[i]);
}

void TableWriter::add_text(std::string_view text) {
  protozero::pbf_writer(texts_).add_bytes(text_field, text.data(), text.size());
}

bool TableWriter::is_full() const { return texts_.size() >= full_of_text || size_ >= most_rows; }

std::string TableWriter::take() {
  std::string message = std::exchange(texts_, {});
  if (size_ == 0) return message;
  protozero::pbf_writer writer(message);
  writer.add_uint64(size_field, std::exchange(size_, 0));
  protozero::pbf_tag_type field = first_column_field;
  for (Row& column : std::exchange(columns_, {})) {
    std::adjacent_difference(
        column.begin(), column.end(), column.begin(), [](std::int64_t a, std::int64_t b) {
          return wrapped(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
        });
    if (std::ranges::count(column, 0) != std::ssize(column))
      writer.add_packed_sint64(field, column.begin(), column.end());
    ++field;
  }
  return message;
}

std::size_t row_count_of(std::string_view message) {
  std::int64_t count = 0;
  for (protozero::pbf_reader reader(message.data(), message.size());
       reader.next(size_field, protozero::pbf_wire_type::varint);)
    count = within(reader.get_int64(), 0, most_rows);
  return static_cast<std::size_t>(count);
}

Table::Table(std::string_view message) {
  using protozero::pbf_wire_type;
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
    if (reader.wire_type() !=
        (reader.tag() == size_field ? pbf_wire_type::varint : pbf_wire_type::length_delimited))
      throw std::runtime_error("a record is malformed");
    if (reader.tag() == size_field) {
      size_ = static_cast<std::size_t>(within(reader.get_int64(), 0, most_rows));
    } else if (reader.tag() == text_field) {
      const protozero::data_view text = reader.get_view();
      within(std::ssize(texts_), 0, most_rows * most_columns);
      texts_.emplace_back(text.data(), text.size());
    } else {
      const auto position =
          static_cast<std::size_t>(within(reader.tag() - first_column_field, 0, most_columns));
      columns_.resize(std::max(columns_.size(), position + 1));
      columns_[position].reserve(size_);
      std::uint64_t value = 0;
      for (const std::int64_t difference : reader.get_packed_sint64()) {
        within(std::ssize(columns_[position]), 0, most_rows - 1);
        columns_[position].push_back(wrapped(value += static_cast<std::uint64_t>(difference)));
      }
    }
  }
  if (std::ranges::any_of(
          columns_, [&](const Row& column) { return !column.empty() && column.size() != size_; }))
    throw std::runtime_error("a table's columns differ in length");
}

}  // namespace gputrace
