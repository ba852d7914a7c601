#include "launcher/output/headings.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "launcher/support/units.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

/// Views into one line.
using Cells = std::vector<std::string_view>;

Cells split_at(std::string_view line, std::string_view separator) {
  Cells cells;
  for (std::size_t end = line.find(separator); end != npos; end = line.find(separator)) {
    cells.push_back(line.substr(0, end));
    line.remove_prefix(end + separator.size());
  }
  cells.push_back(line);
  return cells;
}

/// Cells are `gap` or more blanks apart. A unit, or a bracket, belongs to the name before it.
Cells split_at_blanks(std::string_view line, std::size_t gap, bool joins_units) {
  Cells cells;
  for (line = trimmed(line); !line.empty();) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const bool is_unit =
        joins_units && (word.starts_with('(') || word.starts_with('[') || word.ends_with(')'));
    const char* const end = cells.empty() ? nullptr : cells.back().end();
    if (end != nullptr && *end != '\t' &&
        (std::cmp_less(word.data() - end, gap) || (is_unit && word.data() - end == 1))) {
      cells.back() = {cells.back().begin(), word.end()};
    } else {
      cells.push_back(word);
    }
    line = trimmed(line.substr(word.size()));
  }
  return cells;
}

/// Whether the cells carry their own labels, as in "step 3 | loss 0.12 | norm 1.5". Headings do not
/// apply to such a row.
bool name_themselves(const Cells& cells) {
  const auto is_named_number = [](std::string_view cell) {
    cell = trimmed(cell);
    const std::string_view last = cell.substr(cell.rfind(' ') + 1);
    return last.size() < cell.size() && is_letter(cell.front()) && is_digit(last.front());
  };
  return 3 * std::ranges::count_if(cells, is_named_number) > 2 * std::ssize(cells);
}

/// The heading's and the row's cells, if some way of splitting gives them equally many.
std::optional<std::pair<Cells, Cells>> cells_of(std::string_view heading, std::string_view row) {
  for (const std::string_view separator : {"|", "│", "┃", "║", ";", ",", "\t"}) {
    if (heading.find(separator) == npos) continue;
    // A heading may use heavier box-drawing separators than its rows.
    const bool is_lighter = separator.size() > 1 && row.find(separator) == npos;
    std::pair cells(split_at(heading, separator), split_at(row, is_lighter ? "│" : separator));
    if (name_themselves(cells.second)) return std::nullopt;
    if (cells.first.size() == cells.second.size()) return cells;
  }
  // "Total time: 0.5 s" has a name of its own, and no columns.
  const bool is_a_sentence = row.find(": ") != npos && row.find("  ") == npos &&
                             row.find(' ') < row.find(':') && heading.find("  ") != npos;
  if (row.find('=') != npos || row.find("\": ") != npos || is_a_sentence) return std::nullopt;
  for (const auto& [heading_gap, row_gap] : {std::pair(2U, 2U), {2U, 1U}, {1U, 2U}, {1U, 1U}}) {
    std::pair cells(split_at_blanks(heading, heading_gap, true),
                    split_at_blanks(row, row_gap, false));
    if (cells.first.size() > 1 && cells.first.size() == cells.second.size()) return cells;
  }
  return std::nullopt;
}

bool may_be_aligned(std::string_view row) {
  return row.find("  ") != npos && row.find_first_of(":=") == npos;
}

/// For a table whose heading lacks a cell, or has spaces in its names: the cell that overlaps most.
std::string_view cell_above(std::string_view heading, std::size_t begin, std::size_t end) {
  const Cells cells = split_at_blanks(heading, 2, true);
  const auto overlap = [&](std::string_view cell) {
    return std::min(cell.end() - heading.begin(), static_cast<std::ptrdiff_t>(end)) -
           std::max(cell.begin() - heading.begin(), static_cast<std::ptrdiff_t>(begin));
  };
  if (cells.size() < 2) return {};
  const std::string_view best = std::ranges::max(cells, {}, overlap);
  return overlap(best) > 0 ? best : "";
}

/// Whether the line is a key and a value, such as `"unit": "ms",` or `unit: ms`, and so no heading.
bool is_an_entry(std::string_view line) {
  line = trimmed(line, " \t-");
  const std::size_t colon = line.find(": ");
  if (colon == npos || line.ends_with('{') || line.ends_with('[')) return false;
  return line.starts_with('"') ||
         (line.find(' ') > colon && is_lower(line.front()) && line.find(' ', colon + 2) == npos);
}

}  // namespace

void Headings::add(std::string_view line) {
  if (is_an_entry(line)) return;
  if (is_closed_) clear();
  constexpr std::size_t most_lines = 3;
  if (lines_.size() == most_lines) lines_.erase(lines_.begin());
  lines_.emplace_back(line);
  hash_ = 31 * hash_ + std::hash<std::string_view>()(line);
}

void Headings::clear() { *this = {}; }

void Headings::close(std::string_view row) {
  if (std::exchange(is_closed_, true) || lines_.empty()) return;
  const auto is_number = [](std::string_view cell) {
    cell = trimmed(cell);
    return !cell.empty() && is_digit(cell.front());
  };
  // A caption may split into as many cells as a line with one number, so require two numbers.
  const auto cells = cells_of(lines_.back(), row);
  heads_table_ = cells && !trimmed(lines_.back()).ends_with(':') &&
                 std::ranges::count_if(cells->second, is_number) > 1;
}

bool Headings::is_csv(std::string_view row) const {
  return !lines_.empty() && lines_.back().find(',') != npos &&
         std::ranges::count(lines_.back(), ',') == std::ranges::count(row, ',');
}

std::string Headings::column_of(std::string_view row, std::size_t begin, std::size_t end) const {
  std::string column;
  // A line of units may stand under the names.
  for (const std::string& heading : lines_ | std::views::reverse) {
    std::string_view name;
    if (const auto cells = cells_of(heading, row)) {
      const auto cell = std::ranges::find_if(
          cells->second, [&](std::string_view one) { return one.end() > row.begin() + begin; });
      name = trimmed(cells->first[static_cast<std::size_t>(cell - cells->second.begin())], " \t\"");
    } else if (may_be_aligned(row)) {
      name = cell_above(heading, begin, end);
    }
    if (name.empty()) break;
    column.insert(0, std::string(name).append(column.empty() ? "" : " "));
    if (!name.starts_with('(') && !name.starts_with('[')) break;
  }
  return column;
}

std::string_view Headings::caption_of(std::string_view row) const {
  if (heads_table_ && !cells_of(lines_.back(), row) && !may_be_aligned(row)) return {};
  for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
    const std::string words = words_of(*line);
    const bool names_columns =
        line == lines_.rbegin() && cells_of(*line, row) && !trimmed(*line).ends_with(':');
    if (!names_columns && (unit_in(*line) || speaks_of_time(words) || speaks_of_rate(words)))
      return trimmed(*line);
  }
  return {};
}

}  // namespace gputrace
