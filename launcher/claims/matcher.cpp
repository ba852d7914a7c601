#include "launcher/claims/matcher.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "launcher/claims/presumption.h"
#include "launcher/claims/search.h"
#include "launcher/claims/sums.h"
#include "launcher/timers/discover/likely_timers.h"

namespace gputrace {
namespace {

using Kind = Meaning::Kind;
using Selection = std::function<bool(const Series&)>;

/// How many numbers one pass tries by themselves, and how many series as a whole. A long series has
/// its ends tried.
constexpr std::size_t most_lookups = 20'000;
constexpr std::size_t most_searches = 1000;
constexpr std::size_t most_series = 1000;
constexpr std::size_t most_rows_without_label = 10;
constexpr std::ptrdiff_t most_package_timers_left = 8;

/// Whether a log printed these milliseconds in one of the units, at the start of the series.
bool shows(const Series& series, double milliseconds, int least_digits) {
  for (std::uint32_t i = 0; i < std::min(series.size(), 8U); ++i) {
    const Number number = Fitter(series, i).number();
    if (number.significant_digits >= least_digits &&
        std::ranges::any_of(time_units, [&](const TimeUnit& unit) {
          return std::abs(number.value * unit.milliseconds - milliseconds) <=
                 number.quantum * unit.milliseconds + 1e-3;
        }))
      return true;
  }
  return false;
}

bool is_a_packages(const Candidate* timer) {
  return timer->shape == Candidate::Shape::package_timer;
}

class Matcher {
 public:
  Matcher(const std::deque<Discovery>& processes, const std::deque<Series>& output, TiedSoFar& tied)
      : processes_(processes),
        output_(output),
        tied_(tied),
        pool_(processes, output),
        search_(pool_, tied, output) {}

  void tie_all() {
    const Selection durations = [](const Series& series) { return series.kind == Kind::duration; };
    const Selection rates = [](const Series& series) { return series.kind == Kind::rate; };
    const auto claimed = [](const Selection& selects) {
      return [=](const Series& series) {
        return selects(series) && !series.label.is_setting &&
               (series.reads_as_claim || series.unit);
      };
    };
    const Selection with_unit = [&](const Series& series) {
      return claimed(durations)(series) && series.unit;
    };
    const Selection per_item = [&](const Series& series) {
      return with_unit(series) && series.label.may_be_per_item;
    };

    choose_likely_timers();
    pass(durations, Hypothesis::as_printed, Standard::strict);
    pass([](const Series& series) { return series.kind == Kind::unknown; }, Hypothesis::as_printed,
         Standard::strict);
    tie_neighbours(rates, Standard::strict);
    choose_likely_timers();
    pass(claimed(durations), Hypothesis::as_printed, Standard::in_context);
    each_untied(
        [&](const Series& series) {
          return series.kind == Kind::unknown && series.size() <= most_rows_without_label;
        },
        most_searches,
        [&](Place place) {
          return search_.for_number(place, Hypothesis::as_printed, Standard::in_context);
        });
    each_untied(claimed(durations), most_searches,
                [&](Place place) { return find_sum(place, tied_); });
    // One statement does not print some of its numbers rightly and others with a slip.
    const Selection unexplained = [&](const Series& series) {
      return with_unit(series) && !tied_.has_any(series);
    };
    pass(unexplained, Hypothesis::miscounted, Standard::strict);
    pass(unexplained, Hypothesis::other_unit, Standard::strict);
    pass(with_unit, Hypothesis::per_item, Standard::strict);
    tie_neighbours(rates, Standard::strict);
    const Selection own_rates = [&](const Series& series) {
      return claimed(rates)(series) && !follows_untied_time(series);
    };
    pass([&](const Series& series) { return rates(series) && !follows_untied_time(series); },
         Hypothesis::rate, Standard::strict);
    choose_likely_timers();
    const Selection suspects = [&](const Series& series) {
      return unexplained(series) && series.reads_as_claim;
    };
    pass(suspects, Hypothesis::other_unit, Standard::in_context);
    pass(suspects, Hypothesis::miscounted, Standard::in_context);
    pass(per_item, Hypothesis::per_item, Standard::in_context);
    tie_neighbours(claimed(rates), Standard::in_context);
    pass(own_rates, Hypothesis::rate, Standard::in_context);
    each_untied(
        [](const Series& series) { return series.reads_as_claim && series.kind == Kind::duration; },
        most_searches, [&](Place place) { return presume_tie(place, tied_); });
    each_untied([&](const Series& series) { return series.reads_as_claim && own_rates(series); },
                most_searches, [&](Place place) { return presume_tie(place, tied_); });
    narrow_extremes();
    carry_slips_to_rates();
    choose_likely_timers();
  }

 private:
  void pass(const Selection& selects, Hypothesis hypothesis, Standard standard) {
    each_untied_series(selects, [&](const Series& series) {
      return search_.for_series(series, hypothesis, standard);
    });
    const bool is_lookup = standard == Standard::strict && hypothesis <= Hypothesis::other_unit;
    each_untied(selects, is_lookup ? most_lookups : most_searches,
                [&](Place place) { return search_.for_number(place, hypothesis, standard); });
  }

  void tie_neighbours(const Selection& selects, Standard standard) {
    each_untied_series(selects, [&](const Series& series) {
      return search_.among_neighbours(
          series, standard,
          standard == Standard::strict && times_in(series.numbers.front().line).empty());
    });
  }

  /// The series of durations that start in a line.
  [[nodiscard]] std::vector<const Series*> times_in(std::uint32_t line) const {
    std::vector<const Series*> times;
    for (const Series& series : std::ranges::equal_range(
             output_, line, {}, [](const Series& one) { return one.numbers.front().line; })) {
      if (series.kind == Kind::duration && series.reads_as_claim) times.push_back(&series);
    }
    return times;
  }

  /// A rate comes from the time beside it, or above it. If no timer explains that, none explains
  /// the rate.
  [[nodiscard]] bool follows_untied_time(const Series& rate) const {
    std::vector<const Series*> times = times_in(rate.numbers.front().line);
    if (times.empty()) times = times_in(rate.numbers.front().line - 1);
    return !times.empty() && std::ranges::none_of(times, [&](const Series* time) {
      return tied_.at({time, 0}) != nullptr;
    });
  }

  /// The last series come first in the budget, since results are mostly printed at the end.
  [[nodiscard]] std::vector<const Series*> select(const Selection& selects,
                                                  std::size_t most) const {
    std::vector<const Series*> chosen;
    for (auto series = output_.rbegin(); series != output_.rend() && chosen.size() < most;
         ++series) {
      if (selects(*series) && !fully_tied_.contains(&*series)) chosen.push_back(&*series);
    }
    std::ranges::reverse(chosen);
    return chosen;
  }

  void each_untied_series(const Selection& selects,
                          const std::function<std::vector<Tie>(const Series&)>& search) {
    for (const Series* series : select(selects, most_series)) {
      std::vector<Tie> ties = search(*series);
      for (std::uint32_t i = 0; i < ties.size(); ++i) {
        if (tied_.at({series, i}) == nullptr) tied_.add({series, i}, std::move(ties[i]));
      }
      if (!ties.empty()) fully_tied_.insert(series);
    }
  }

  /// In the order of the output.
  void each_untied(const Selection& selects, std::size_t budget,
                   const std::function<std::optional<Tie>(Place)>& search) {
    std::vector<const Series*> chosen = select(selects, budget);
    std::ranges::stable_sort(chosen, {}, &Series::size);
    std::vector<Place> places;
    for (std::size_t left = chosen.size(); const Series* series : chosen) {
      const auto share =
          static_cast<std::uint32_t>(std::min(budget / 5, (budget - places.size()) / left--));
      for (std::uint32_t i = 0; i < series->size(); ++i) {
        if (i == share / 2)
          i = std::max(i, series->size() - std::min(series->size(), share - share / 2));
        if (i < series->size() && tied_.at({series, i}) == nullptr) places.push_back({series, i});
      }
    }
    std::ranges::sort(places, {}, &Place::order);
    for (const Place place : places) {
      if (std::optional<Tie> tie = search(place)) tied_.add(place, std::move(*tie));
    }
    for (const Series* series : chosen) {
      if (std::ranges::all_of(std::views::iota(0U, series->size()),
                              [&](std::uint32_t i) { return tied_.at({series, i}) != nullptr; }))
        fully_tied_.insert(series);
    }
  }

  /// A place whose reads a log prints, whole or since its start, ends no timer.
  [[nodiscard]] bool is_logged(const Candidate& pair) const {
    return std::ranges::any_of(output_ | std::views::take(most_series), [&](const Series& series) {
      return (series.is_stamp && shows(series, pair.samples.front().milliseconds, 0)) ||
             (pair.shape == Candidate::Shape::gpu_timer &&
              shows(series, to_ms(pair.stop->reads.front()->value), 7));
    });
  }

  void choose_likely_timers() {
    std::vector<const Candidate*> likely;
    std::unordered_map<const Discovery*, ClockSites> taken;
    for (const Candidate* candidate : pool_.candidates()) {
      if ((!candidate->event_runs.empty() && !is_a_packages(candidate)) ||
          tied_.is_printed(*candidate)) {
        likely.push_back(candidate);
        taken[candidate->process].insert({candidate->start, candidate->stop});
      } else if (candidate->stop != nullptr && candidate->stop->is_direct) {
        const auto [logged, is_new] = logged_.try_emplace(candidate);
        if (is_new) logged->second = is_logged(*candidate);
        if (logged->second) taken[candidate->process].insert(candidate->stop);
      }
    }
    for (const Discovery& process : processes_)
      std::ranges::copy(likely_host_timers(process, taken[&process]), std::back_inserter(likely));
    // A package's timers are left to explain a number only when the user's own are all printed.
    // One of a profiler's many would fit anything.
    const auto is_left = [&](const Candidate* one) {
      return is_a_packages(one) && !tied_.is_printed(*one);
    };
    if (std::ranges::count_if(pool_.candidates(), is_left) <= most_package_timers_left &&
        std::ranges::none_of(likely, [&](const Candidate* one) {
          return one->shape == Candidate::Shape::gpu_timer && !tied_.is_printed(*one);
        }))
      std::ranges::copy_if(pool_.candidates(), std::back_inserter(likely), is_left);
    tied_.set_likely(std::move(likely));
  }

  /// The least time of one row may be the least of all rows too. The mean beside it tells which
  /// runs are meant.
  void narrow_extremes() {
    for (TiedSoFar::Entry& extreme : tied_.entries()) {
      Summary& own = extreme.tie.summary;
      if (own.formula.statistic != Statistic::quantile || extreme.tie.is_sum()) continue;
      const std::uint32_t reach = extreme.place.series->stream->is_a_file() ? 2 : 0;
      for (const TiedSoFar::Entry* mean : tied_.in_lines(extreme.place.number().line, 0, reach)) {
        const Formula& row = mean->tie.summary.formula;
        if (row.statistic != Statistic::mean || row.candidate != own.formula.candidate ||
            row.size() < 2 || row.size() >= own.formula.size())
          continue;
        const auto narrow = Summarizer(*row.candidate)
                                .apply({.statistic = Statistic::quantile,
                                        .fraction = own.formula.position > 0 ? 1.0 : 0.0},
                                       row.first, row.last);
        if (narrow && narrow->milliseconds / own.divisor == own.milliseconds)
          own.formula = narrow->formula;
      }
    }
  }

  /// A round count hides a factor of a hundred. So a rate beside a miscounted time is taken to be
  /// made from that time, and one beside a mislabelled time is left open.
  void carry_slips_to_rates() {
    for (TiedSoFar::Entry& rate : tied_.entries()) {
      if (rate.place.series->kind != Kind::rate) continue;
      for (const TiedSoFar::Entry* time : tied_.in_lines(rate.place.number().line, 3, 1)) {
        const Slip slip = time->tie.slip;
        if (slip == Slip::none || slip == Slip::cut || time->place.series->kind == Kind::rate ||
            rate.tie.slip != Slip::none ||
            time->tie.summary.formula.candidate != rate.tie.summary.formula.candidate)
          continue;
        if (slip == Slip::unit) {
          rate.tie.basis = Tie::Basis::presumed;
          continue;
        }
        rate.tie.slip = slip;
        rate.tie.slip_size = time->tie.slip_size;
        rate.tie.scale *= slip == Slip::multiplied ? time->tie.slip_size : 1 / time->tie.slip_size;
      }
    }
  }

  const std::deque<Discovery>& processes_;
  const std::deque<Series>& output_;
  TiedSoFar& tied_;
  Pool pool_;
  Search search_;
  std::unordered_set<const Series*> fully_tied_;
  std::unordered_map<const Candidate*, bool> logged_;
};

}  // namespace

void tie_numbers(const std::deque<Discovery>& processes, const std::deque<Series>& output,
                 TiedSoFar& tied) {
  Matcher(processes, output, tied).tie_all();
}

}  // namespace gputrace
