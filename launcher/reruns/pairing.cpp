#include "launcher/reruns/pairing.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <unordered_map>

#include "launcher/support/words.h"

namespace gputrace {
namespace {

using Lines = std::span<const OutputLine>;
/// Positions among a line's fields. The one past the last stands for its heading.
using Columns = std::vector<std::size_t>;

std::string_view cell_of(const OutputLine& line, std::size_t column) {
  return column < line.fields.size() ? line.fields[column].text : line.heading;
}

/// Matches two runs' lines of one shape by the columns that tell them apart, such as a size or a
/// step's number, and in order where those are equal.
class LineMatcher {
 public:
  /// `measured` are the columns that hold timings, and `open` those that may.
  LineMatcher(Lines own, Lines other, std::set<std::size_t> measured, std::set<std::size_t> open)
      : own_(own), other_(other), measured_(std::move(measured)), open_(std::move(open)) {}

  /// For each of the first run's lines, its match or null.
  std::vector<const OutputLine*> match() {
    const std::size_t heading = own_.front().fields.size();
    Columns keys;
    for (std::size_t column = 0; column < heading; ++column) {
      if (is_key(column, keys.empty() || !open_.contains(column))) keys.push_back(column);
    }
    if (is_key(heading, true)) {
      Columns with_heading = keys;
      with_heading.push_back(heading);
      match_by(with_heading, Ties::in_order);
    }
    match_by(keys, Ties::in_order_or_alike);
    // When threads share out work, an item's worker id and sequence number differ between runs.
    const auto is_incidental = [&](std::size_t column) {
      return own_.front().fields[column].is_called_id ||
             (counts(own_, column) && counts(other_, column));
    };
    if (std::erase_if(keys, is_incidental) > 0 &&
        std::ranges::any_of(keys, [&](std::size_t column) {
          return cell_of(own_.front(), column) != cell_of(own_.back(), column);
        }))
      match_by(keys, Ties::refused);
    return std::move(matches_);
  }

 private:
  /// How to match several lines that have the same key.
  enum class Ties : std::uint8_t {
    refused,
    /// They are matched if both runs have as many.
    in_order,
    /// They are also matched if their numbers are so alike that a wrong pairing would not matter.
    in_order_or_alike,
  };

  /// Whether the column identifies lines. Ids, dates and results differ from run to run, but a key
  /// has the same values in both, unless one run has extra lines. A result in which only some rows
  /// moved looks like that too, so a partial match counts only if `may_differ`.
  [[nodiscard]] bool is_key(std::size_t column, bool may_differ) const {
    if (measured_.contains(column)) return false;
    std::unordered_map<std::string_view, std::size_t> unmatched;
    bool has_decimals = false;
    for (const OutputLine& line : own_) {
      if (column < line.fields.size() && line.fields[column].always_differs) return false;
      ++unmatched[cell_of(line, column)];
      has_decimals = has_decimals || cell_of(line, column).find('.') != npos;
    }
    const bool are_distinct = unmatched.size() == own_.size();
    std::size_t shared = 0;
    for (const OutputLine& line : other_) {
      const auto found = unmatched.find(cell_of(line, column));
      if (found == unmatched.end() || found->second == 0) continue;
      --found->second;
      ++shared;
    }
    const std::size_t fewer = std::min(own_.size(), other_.size());
    return shared == fewer || (may_differ && are_distinct && !has_decimals && 2 * shared >= fewer);
  }

  /// Whether the column goes up by one with each line.
  static bool counts(Lines lines, std::size_t column) {
    const auto number_in = [&](const OutputLine& line) {
      const std::string_view text = cell_of(line, column);
      std::int64_t number = 0;
      std::from_chars(text.data(), text.data() + text.size(), number);
      return static_cast<double>(number);
    };
    return std::ranges::adjacent_find(
               lines, [](double a, double b) { return b != a + 1; }, number_in) == lines.end();
  }

  /// Whether most of the lines' wanted numbers are within a factor of two.
  [[nodiscard]] bool are_alike(std::span<const OutputLine* const> lines) const {
    return std::ranges::all_of(measured_, [&](std::size_t column) {
      std::vector<double> values;
      for (const OutputLine* line : lines) {
        const std::vector<Figure>& figures = line->fields[column].figures;
        const auto readings =
            figures.empty() ? std::vector<Number>() : readings_of_token(figures[0].text);
        if (readings.empty() || std::isnan(readings[0].value)) return false;
        values.push_back(readings[0].value);
      }
      std::ranges::sort(values);
      const std::size_t tenth = values.size() / 10;
      return values[values.size() - 1 - tenth] <= 2 * values[tenth];
    });
  }

  void match_by(const Columns& columns, Ties ties) {
    struct Alike {
      std::vector<const OutputLine*> own;
      std::vector<const OutputLine*> other;
    };
    std::unordered_map<std::string, Alike> by_key;
    const auto entry_for = [&](const OutputLine& line) -> Alike& {
      std::string key;
      for (const std::size_t column : columns) (key += cell_of(line, column)) += '\n';
      return by_key[key];
    };
    for (std::size_t i = 0; i < own_.size(); ++i) {
      if (matches_[i] == nullptr) entry_for(own_[i]).own.push_back(&own_[i]);
    }
    for (std::size_t i = 0; i < other_.size(); ++i) {
      if (!is_taken_[i]) entry_for(other_[i]).other.push_back(&other_[i]);
    }
    for (const auto& [key, lines] : by_key) {
      const std::size_t fewer = std::min(lines.own.size(), lines.other.size());
      const bool is_sure = lines.own.size() == lines.other.size()
                               ? fewer == 1 || ties != Ties::refused
                               : fewer > 0 && ties == Ties::in_order_or_alike &&
                                     are_alike(lines.own) && are_alike(lines.other);
      for (std::size_t i = 0; is_sure && i < fewer; ++i) {
        matches_[static_cast<std::size_t>(lines.own[i] - own_.data())] = lines.other[i];
        is_taken_[static_cast<std::size_t>(lines.other[i] - other_.data())] = true;
      }
    }
  }

  Lines own_;
  Lines other_;
  std::set<std::size_t> measured_;
  std::set<std::size_t> open_;
  std::vector<const OutputLine*> matches_ = std::vector<const OutputLine*>(own_.size());
  std::vector<bool> is_taken_ = std::vector<bool>(other_.size());
};

/// The factor that converts `other`'s unit to `own`'s. Nothing if they measure different things.
std::optional<double> conversion(const Figure& own, const Figure& other) {
  const auto unit_of = [](const Figure& figure) {
    return figure.series != nullptr ? figure.series->unit : std::nullopt;
  };
  const std::optional<Unit> to = unit_of(own);
  const std::optional<Unit> from = unit_of(other);
  if (!to || !from) return to || from ? std::nullopt : std::optional(1.0);
  if (to->kind != from->kind) return std::nullopt;
  const double times = from->milliseconds / to->milliseconds;
  return to->kind == Unit::Kind::duration ? times
                                          : std::pow(1000, from->prefix - to->prefix) / times;
}

std::optional<Counterpart> number_like(const Figure& own, double own_value, const Figure& other) {
  const std::vector<Number> readings = readings_of_token(other.text);
  const std::optional<double> factor = conversion(own, other);
  if (readings.empty() || !factor) return std::nullopt;
  // Read a comma the same way as in the first run's number.
  const std::vector<Number> own_readings = readings_of_token(own.text);
  const auto meant = static_cast<std::size_t>(
      std::ranges::find(own_readings, own_value, &Number::value) - own_readings.begin());
  Number number = readings[meant < std::min(own_readings.size(), readings.size()) ? meant : 0];
  number.value *= *factor;
  number.quantum *= *factor;
  return Counterpart{number, *factor == 1 ? other.seen : nullptr};
}

}  // namespace

NumberPairing::NumberPairing(std::span<const OutputStream> output,
                             std::span<const WantedNumber> wanted)
    : lines_(output), wanted_(wanted.begin(), wanted.end()) {
  // Key numbers by where they end, since a sign or a list's leading column makes the start
  // ambiguous.
  std::unordered_map<const char*, std::size_t> by_end;
  for (std::size_t i = 0; i < wanted.size(); ++i)
    by_end[wanted[i].text.data() + wanted[i].text.size()] = i;
  const auto positions_in = [&](const OutputLine& line, std::size_t index) {
    std::vector<Position> found;
    for (std::size_t field = 0; field < line.fields.size(); ++field) {
      const std::vector<Figure>& figures = line.fields[field].figures;
      for (std::size_t i = 0; i < figures.size(); ++i) {
        const auto number = by_end.find(figures[i].text.data() + figures[i].text.size());
        if (number != by_end.end()) found.push_back({number->second, index, field, i});
      }
    }
    return found;
  };
  lines_.for_each([&](const OutputLine& line) {
    if (!positions_in(line, 0).empty()) groups_[line.shape];
  });
  lines_.for_each([&](OutputLine&& line) {
    const auto found = groups_.find(line.shape);
    if (found == groups_.end()) return;
    Group& group = found->second;
    std::ranges::copy(positions_in(line, group.lines.size()), std::back_inserter(group.positions));
    group.lines.push_back(std::move(line));
  });
}

std::vector<std::optional<Counterpart>> NumberPairing::in(
    std::span<const OutputStream> other, std::span<const trace::SeenValue> values) const {
  const OutputLines other_lines(other, values);
  std::map<const Group*, std::vector<OutputLine>> counterparts;
  other_lines.for_each([&](OutputLine&& line) {
    if (const auto group = groups_.find(line.shape); group != groups_.end())
      counterparts[&group->second].push_back(std::move(line));
  });
  std::vector<std::optional<Counterpart>> numbers(wanted_.size());
  for (const auto& [group, lines] : counterparts) {
    std::set<std::size_t> measured;
    std::set<std::size_t> open;
    for (const Position& position : group->positions)
      (wanted_[position.number].is_a_timing ? measured : open).insert(position.field);
    const auto matches =
        LineMatcher(group->lines, lines, std::move(measured), std::move(open)).match();
    for (const auto& [number, line, field, figure] : group->positions) {
      const std::vector<Figure>& own = group->lines[line].fields[field].figures;
      if (matches[line] == nullptr || matches[line]->fields[field].figures.size() != own.size())
        continue;
      numbers[number] = number_like(own[figure], wanted_[number].value,
                                    matches[line]->fields[field].figures[figure]);
    }
  }
  return numbers;
}

}  // namespace gputrace
