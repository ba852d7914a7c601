#include "launcher/output/line_reading.h"

#include <fmt/format.h>

#include <algorithm>

#include "launcher/output/timestamp.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

using Kind = Meaning::Kind;

constexpr std::size_t longest_label = 120;

/// The text around one number.
struct Surroundings {
  std::string before;
  Suffix suffix;
  std::string after;
  /// All the text up to the next number.
  std::string_view gap;
  bool is_integer = false;
  /// It is part of the next number's label, as 100 is in "time for 100 steps: 5.2".
  bool is_parameter = false;
};

/// Where the words between two numbers stop belonging to the first: at the comma in "1.5 ms per
/// step, total: 3".
std::size_t end_of_trailer(std::string_view gap, std::size_t unit_end, bool is_last) {
  const std::size_t pause =
      std::min(gap.find_first_of(",;|\t", unit_end),
               is_last ? npos : gap.find("  ", gap.find_first_not_of(' ', unit_end)));
  const std::string_view rest = gap.substr(unit_end);
  // Where the item starts, in "/step" or " per step".
  std::size_t item = rest.starts_with('/') ? 1 : 0;
  if (rest.starts_with(" per ") || rest.starts_with(" / ")) item = rest.find(' ', 1) + 1;
  const std::size_t item_end =
      item > 0 ? std::min(gap.find_first_of(" ,;|\t(", unit_end + item), gap.size()) : unit_end;
  if (pause != npos && (item > 0 || !rest.starts_with("  ") || is_last))
    return std::max(pause, item_end);
  return is_last ? gap.size() : item_end;
}

bool is_assigned_a_time(std::string_view before) {
  before = trimmed(before, " \t\"'");
  if (!before.ends_with(':') && !before.ends_with('=')) return false;
  const std::string_view name = before.substr(
      before.find_last_of(' ', before.size() - std::min<std::size_t>(before.size(), 3)) + 1);
  return unit_in(name) || speaks_of_time(words_of(name));
}

std::vector<Surroundings> surroundings_of(std::string_view line, std::span<const Token> tokens) {
  std::vector<Surroundings> all(tokens.size());
  std::string before(line.substr(0, tokens.front().begin));
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool is_last = i + 1 == tokens.size();
    Surroundings& own = all[i];
    own.before = before.substr(before.size() - std::min(before.size(), longest_label));
    own.gap = line.substr(tokens[i].end, is_last ? npos : tokens[i + 1].begin - tokens[i].end);
    own.suffix = suffix_after(own.before, own.gap);
    // In "5 ms = 200 fps" each number has a unit. In "t = 5 fps = 200", "fps" belongs to the
    // second.
    if (!is_last && trimmed(own.gap.substr(own.suffix.length)) == "=" &&
        !suffix_of(line.substr(tokens[i + 1].end)).unit)
      own.suffix = {};
    own.is_integer =
        std::ranges::all_of(line.substr(tokens[i].begin, tokens[i].end - tokens[i].begin),
                            [](char c) { return is_digit(c) || c == ','; });
    // In "N=1024 (ms): 5.2" the unit is the next number's.
    own.is_parameter = own.is_integer && !is_last && !own.suffix.unit &&
                       own.gap.find_first_of(",;|\t") == npos && !trimmed(own.gap).empty() &&
                       !is_assigned_a_time(own.before);
    if (own.is_parameter) {
      before = own.before + '#' + std::string(own.gap);
      continue;
    }
    const std::size_t trailer = end_of_trailer(own.gap, own.suffix.length, is_last);
    own.after =
        own.gap.substr(own.suffix.length, std::min(trailer - own.suffix.length, longest_label));
    before = own.gap.substr(trailer);
  }
  return all;
}

/// In `"time_ms": null, "size": 4096` the unit is another entry's.
std::string_view own_words_of(const Surroundings& around) {
  const std::size_t entry = around.is_integer ? around.before.rfind(", \"") : npos;
  return std::string_view(around.before).substr(entry != npos ? entry : 0);
}

/// "230.3G" under "Elem/s" is a rate.
void take_multiplier(Surroundings& around, Meaning& meaning) {
  const std::size_t prefix = std::string_view("KMGT").find(around.gap.substr(0, 1));
  if (!meaning.unit || meaning.unit->kind != Unit::Kind::rate || prefix == npos ||
      (around.gap.size() > 1 && is_letter(around.gap[1])))
    return;
  meaning.unit->name.insert(0, std::string{around.gap.front(), ' '});
  meaning.unit->prefix = static_cast<int>(prefix) + 1;
  around.suffix = {};
}

Meaning unit_and_column_of(std::string_view line, Token token, const Headings& headings,
                           Surroundings& around) {
  Meaning meaning{.unit = around.suffix.unit,
                  .column = headings.column_of(line, token.begin, token.end)};
  if (!meaning.unit) meaning.unit = unit_in(meaning.column);
  if (!meaning.unit && !around.is_parameter) meaning.unit = unit_in(own_words_of(around));
  // "Name (time in us)   Min   Max" gives the unit once.
  if (!meaning.unit && !meaning.column.empty() && label_of(meaning.column).statistic &&
      lacks_subject(meaning.column))
    meaning.unit = unit_in(headings.column_of(line, 0, 1));
  if (around.suffix.is_other && !meaning.column.empty()) take_multiplier(around, meaning);
  if (line.substr(token.begin, token.end - token.begin).find(':') != npos)
    meaning.unit = Unit{.name = "s", .milliseconds = 1e3};
  return meaning;
}

/// Lists share a unit: "latency (ms): min 1.2, max 3.4" and "1.2 ± 0.1 ms".
void share_units(const std::vector<Surroundings>& around, std::vector<Meaning>& meanings) {
  const auto can_take = [&](std::size_t i) {
    return !meanings[i].unit && lacks_subject(meanings[i].column) && !around[i].suffix.is_other &&
           !around[i].is_parameter;
  };
  for (std::size_t i = 1; i < around.size(); ++i) {
    const bool goes_on = lacks_subject(around[i].before) &&
                         (!around[i - 1].suffix.unit || label_of(around[i].before).statistic);
    const bool is_other_column = !meanings[i].column.empty() &&
                                 (!label_of(meanings[i].column).statistic ||
                                  meanings[i - 1].unit.value_or(Unit{}).kind == Unit::Kind::rate);
    if (can_take(i) && goes_on && !around[i - 1].is_parameter && !is_other_column)
      meanings[i].unit = meanings[i - 1].unit;
  }
  for (std::size_t i = around.size() - 1; i-- > 0;) {
    const Label next = label_of(around[i].gap);
    const bool goes_on = next.is_spread || trimmed(around[i].gap) == "/" ||
                         (!around[i].is_integer && next.statistic && lacks_subject(around[i].gap) &&
                          label_of(around[i].before).statistic);
    if (can_take(i) && goes_on) meanings[i].unit = meanings[i + 1].unit;
  }
}

/// What the whole line is about: "CPU" in "CPU: 12 ms, 3 GB/s", or the name of a table's row.
std::string subject_of(const std::vector<Surroundings>& around, std::size_t position,
                       const Meaning& meaning) {
  const auto first = std::ranges::find(around, false, &Surroundings::is_parameter);
  if (first >= around.begin() + static_cast<std::ptrdiff_t>(position)) return {};
  const std::string_view lead = first->before;
  if (trimmed(lead).ends_with('=') && lead.find(':') == npos) return {};
  if (!meaning.column.empty() || lacks_subject(around[position].before)) {
    // A statistic in the first number's label, such as "min", does not apply to the other numbers.
    const bool is_shared =
        !label_of(lead).statistic || trimmed(around[position].before, " \t,;|(").empty();
    if (is_shared) return std::string(lead);
  }
  const std::size_t colon = lead.find(':');
  return colon != npos && !trimmed(lead.substr(colon + 1)).empty()
             ? std::string(lead.substr(0, colon + 1))
             : "";
}

void classify(std::string_view line, const Surroundings& around, Meaning& meaning) {
  const std::string words = words_of(meaning.text);
  const std::string own = words_of(meaning.column.empty() ? around.before : meaning.column);
  const Label& label = meaning.label;
  if (meaning.unit) {
    meaning.kind = meaning.unit->kind == Unit::Kind::rate ? Kind::rate : Kind::duration;
    meaning.reads_as_claim = !meaning.unit->may_be_count || speaks_of_rate(words);
  } else if (speaks_of_time(own) || speaks_of_rate(own)) {
    meaning.kind = speaks_of_rate(own) ? Kind::rate : Kind::duration;
    meaning.reads_as_claim =
        !around.is_integer && !mentions(own, {"speed ", "ratio", "speedup"}) &&
        !mentions(words_of(line), {"dt "});  // Beside a step size, "time" is the simulation's.
  } else {
    meaning.kind = Kind::unknown;
  }
  const bool is_cpu_work = meaning.kind == Kind::rate ? label.names_cpu : label.is_cpu_work;
  if (label.is_setting || (is_cpu_work && !label.is_gpu_work)) meaning.reads_as_claim = false;
}

/// Returns whether it is written as a ratio: "2.1x", "37%", "speed-up: 2.1", "3 times faster".
bool read_as_ratio(const Surroundings& around, bool is_last, Meaning& meaning) {
  if (around.suffix.unit || (meaning.unit && !around.suffix.is_other)) return false;
  const std::string_view gap = trimmed(around.gap);
  const std::size_t sign =
      gap.starts_with("×") ? 2 : std::min(gap.find_first_not_of("xX"), gap.size());
  const std::string own =
      words_of(fmt::format("{} {} {}", around.before, meaning.column, around.after));
  const bool names_speed_up = mentions(own, {"speedup", "speed up", "slowdown", "加速"});
  const bool compares = names_speed_up || mentions(own, {"faster", "slower", "saved"});
  // "64 x 64" is a size.
  const bool has_sign =
      sign > 0 && (gap.size() == sign ? is_last || !around.is_integer : !is_letter(gap[sign]));
  if (gap.starts_with('%')) {
    meaning.ratio = Meaning::Ratio::percentage;
  } else if (has_sign || (compares && gap.starts_with("times ")) ||
             (names_speed_up && !around.is_integer && !around.suffix.is_other)) {
    meaning.ratio = Meaning::Ratio::factor;
  } else {
    return false;
  }
  meaning.unit.reset();
  meaning.reads_as_claim =
      (compares || meaning.label.is_share_of_peak) && !meaning.label.is_setting;
  return true;
}

}  // namespace

Suffix suffix_after(std::string_view before, std::string_view gap) {
  const std::size_t closer = gap.find_first_not_of(' ');
  before = trimmed(before);
  const bool is_bracketed = closer != npos && ((before.ends_with('(') && gap[closer] == ')') ||
                                               (before.ends_with('[') && gap[closer] == ']'));
  Suffix outside = is_bracketed ? suffix_of(gap.substr(closer + 1)) : Suffix{};
  outside.length += closer + 1;
  return outside.unit ? outside : suffix_of(gap);
}

std::vector<Meaning> read_line(std::string_view line, std::span<const Token> tokens,
                               const Headings& headings) {
  std::vector<Surroundings> around = surroundings_of(line, tokens);
  std::vector<Meaning> meanings(tokens.size());
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    meanings[i] = unit_and_column_of(line, tokens[i], headings, around[i]);
  }
  share_units(around, meanings);

  // A caption applies only to a line that names no unit itself.
  const bool has_unit = std::ranges::any_of(
      meanings, [](const Meaning& meaning) { return meaning.unit.has_value(); });
  const std::string_view caption = has_unit ? "" : headings.caption_of(line);
  const std::size_t stamp_length = timestamp_length(line);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Meaning& meaning = meanings[i];
    const Surroundings& own = around[i];
    const std::string beside =
        std::string(trimmed(own.before, " \t,;|(")) + ' ' + meaning.column + ' ' + own.after;
    meaning.text = trimmed(subject_of(around, i, meaning) + ' ' + beside, " \t:=,;|");
    const bool is_captioned = !caption.empty() && (!own.is_integer || tokens.size() == 1);
    const bool stands_alone = meaning.text.empty();
    if (is_captioned) {
      meaning.unit = unit_in(caption);
      meaning.text = trimmed(std::string(caption) + ' ' + meaning.text, " :");
    }
    // In "Time 0.12 (0.13)", the number in brackets is the running mean.
    const bool is_running_mean = i > 0 && around[i - 1].gap == " (" && own.gap.starts_with(')');
    if (is_running_mean && meanings[i - 1].kind == Kind::duration) {
      meaning = meanings[i - 1];
      meaning.label.statistic = Statistic::mean;
      continue;
    }
    meaning.label = label_of(meaning.text);
    meaning.is_stamp = tokens[i].end <= stamp_length;
    if (meaning.is_stamp || label_of(own.before + ' ' + meaning.column).is_spread ||
        read_as_ratio(own, i + 1 == tokens.size(), meaning) || own.suffix.is_other ||
        (own.is_parameter && !meaning.unit))
      continue;
    classify(line, own, meaning);
    if (is_captioned && !stands_alone && meaning.column.empty()) meaning.reads_as_claim = false;
  }
  return meanings;
}

}  // namespace gputrace
