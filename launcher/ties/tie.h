// How a printed number comes from a timer's runs, and the ties that have been proved.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "launcher/output/numbers.h"
#include "launcher/ties/formula.h"

namespace gputrace {

/// The evidence for a tie.
enum class Basis : std::uint8_t {
  /// The number's full value, seen as it was formatted or divided, is what the formula gives.
  value,
  /// Its printed digits match what the formula gives, beyond chance.
  digits,
  /// A known harness printed it, and its digits fit that harness's timer.
  harness,
  /// It is what a failed read left in the program's variable.
  failed_read,
  /// It moved when `verify` changed that timer.
  replay,
};

/// An error in the program's arithmetic or labelling, between the runs and the printed number.
enum class Mistake : std::uint8_t {
  none,
  /// It is in one unit and labelled with another.
  unit,
  /// It is multiplied or divided by a count once too often.
  multiplied,
  divided,
  /// It is truncated to whole units, which lost much or all of it.
  cut,
  /// It is labelled as a rate, and is a time over a count.
  upside_down,
};

/// How a number is made of the quotient of two times.
struct Ratio {
  enum class Form : std::uint8_t {
    factor,
    /// These three are percentages of the quotient q: 100 q, 100 (q - 1) and 100 (1 - q).
    share,
    gain,
    saving,
  };
  Form form{};
  /// What each time is divided by first: the items in it, or the count of its rate.
  std::array<double, 2> counts{1, 1};

  [[nodiscard]] double quotient_of(double first_ms, double second_ms) const {
    return first_ms / counts[0] / (second_ms / counts[1]);
  }
  [[nodiscard]] double number_for(double quotient) const;
  [[nodiscard]] double quotient_for(double number) const;
};

struct Tie {
  Summary summary;
  Basis basis = Basis::digits;
  bool is_rate = false;
  /// Without a mistake, a duration is `scale` times the formula's value in milliseconds, and a rate
  /// is `scale` over it. NaN if that is unknown.
  double scale = 1;
  /// The chance that an unrelated number would fit as well, corrected for every formula tried.
  double chance = 0;
  Mistake mistake = Mistake::none;
  /// The count that was misapplied, or the milliseconds in the unit that the number is really in.
  double mistake_size = 0;
  /// A duration is divided by this count besides the summary's own divisor.
  double items = 1;
  /// Why the tie cannot confirm the number, or empty.
  std::string doubt;
  /// Other runs that fit as well.
  std::vector<Formula> rivals;
  /// If set, the summary's two terms are divided instead of added, and the summary's own formula is
  /// that of a term with GPU work.
  std::optional<Ratio> ratio;

  /// Adds `other` to `rivals` if a verdict on its runs could differ.
  void add_rival(const Formula& other);
};

/// One printed number.
struct Place {
  const Series* series = nullptr;
  std::uint32_t position = 0;

  [[nodiscard]] const PrintedNumber& number() const { return series->numbers[position]; }
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> order() const {
    return {number().line, number().offset};
  }
};

class Ties {
 public:
  struct Entry {
    Place place;
    Tie tie;
  };

  /// A number keeps its first tie.
  void add(Place place, Tie tie);
  /// Null if it is not tied.
  [[nodiscard]] const Tie* at(Place place) const;
  [[nodiscard]] bool has_any(const Series& series) const { return by_series_.contains(&series); }
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
  [[nodiscard]] bool is_printed(const Candidate& timer) const { return printed_.contains(&timer); }

  /// The divisions that some tie rests on.
  std::set<const trace::SeenValue*> divisions;

 private:
  std::deque<Entry> entries_;
  std::unordered_map<const Series*, std::vector<const Tie*>> by_series_;
  std::set<const Candidate*> printed_;
};

}  // namespace gputrace
