#include "launcher/output/numbers.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <unordered_map>
#include <utility>

#include "launcher/output/lists.h"
#include "launcher/support/words.h"
#include "launcher/timeline/output_filter.h"

namespace gputrace {
namespace {

/// Once lines of this many shapes have been read, a new one is read only if it may hold a claim.
constexpr std::size_t many_shapes = 10'000;

/// How much of the line is a bar as tqdm draws it, up to where the program's own words start:
/// " 50%|###| 5/10 [00:01<00:01, 1.23s/it, step_ms=4.2]".
std::size_t progress_bar_length(std::string_view line) {
  const std::size_t bar = line.find("%|");
  const std::size_t clock = line.find(" [0", bar != npos ? bar : 0);
  const std::size_t rate = line.find(", ", clock);
  if (rate == npos) return bar != npos ? line.size() : 0;
  const std::size_t end = std::min(line.find_first_of(",]", rate + 1), line.size());
  const std::string_view speed = line.substr(rate, end - rate);
  return bar != npos || speed.ends_with("/s") || speed.find("s/") != npos ? end : 0;
}

/// Equal for lines that differ only in their numbers and their padding.
std::size_t shape_of(std::string_view line, std::span<const Token> tokens, std::string& shape) {
  shape.clear();
  std::size_t from = 0;
  const auto add_text = [&](std::size_t until) {
    for (const char c : line.substr(from, until - from)) {
      if (c != ' ') shape += c;
    }
  };
  for (const Token token : tokens) {
    add_text(token.begin);
    shape += '#';
    from = token.end;
  }
  add_text(line.size());
  return std::hash<std::string>()(shape);
}

/// The word before the number and the word after it, or two if the first is one letter.
std::pair<std::string_view, std::string_view> words_around(std::string_view line, Token token) {
  const std::string_view before = trimmed(line.substr(0, token.begin), " \t:=");
  const std::string_view after = line.substr(token.end);
  const std::size_t first_end = after.find(' ', after.find_first_not_of(' '));
  const bool is_short = first_end <= 2;
  return {before.substr(before.rfind(' ') + 1),
          after.substr(0, is_short ? after.find(' ', first_end + 1) : first_end)};
}

void blank_groups(const std::smatch& match, std::string& line) {
  for (std::size_t group = 1; group < match.size(); ++group) {
    if (match[group].matched)
      std::fill_n(line.begin() + match.position(group), match.length(group), ' ');
  }
}

class SeriesFinder {
 public:
  SeriesFinder(const std::set<const Harness*>& harnesses, Numbers wanted)
      : harnesses_(harnesses), wanted_(wanted) {}

  void read(const OutputStream& stream) {
    stream_ = &stream;
    headings_.clear();
    layouts_.clear();
    const std::string_view text = stream.text;
    for (std::size_t begin = 0; begin < text.size(); ++line_number_) {
      const std::size_t end = std::min(text.find('\n', begin), text.size());
      read_line_at(begin, text.substr(begin, std::min(end - begin, OutputFilter::longest_line)));
      begin = end + 1;
    }
  }

  std::deque<Series> series;

 private:
  /// What the lines of one shape hold.
  struct Layout {
    /// For each number. Null if it can be no claim.
    std::vector<Series*> series;
    /// It is a heading with numbers in it: "Time in ms, mean of 100 runs".
    bool is_heading = false;
  };

  void read_line_at(std::size_t offset, std::string_view line) {
    Series* const open_list = std::exchange(open_list_, nullptr);
    if (line.empty()) return headings_.clear();
    // Skip a progress bar: its text changes each time, and its numbers are not claims.
    const std::size_t bar = progress_bar_length(line);
    line.remove_prefix(bar);
    offset += bar;
    find_tokens(line, headings_.is_csv(line), tokens_);
    if (tokens_.empty()) return bar > 0 ? void() : headings_.add(line);
    const auto add = [&](Series* to, Token token) {
      if (to != nullptr)
        to->numbers.push_back({static_cast<std::uint32_t>(offset + token.begin),
                               token.end - token.begin, line_number_});
    };

    // Read the line as if each list had only its first number. The rest join that number's series.
    std::vector<NumberList> lists = find_lists(line, tokens_, open_list != nullptr);
    if (!lists.empty() && !headings_.column_of(line, tokens_[0].begin, tokens_[0].end).empty())
      lists.clear();
    const std::vector<Token> all = lists.empty() ? std::vector<Token>() : tokens_;
    std::string shortened(lists.empty() ? "" : line);
    for (const auto [first, last, is_open] : lists | std::views::reverse) {
      std::fill(shortened.begin() + all[first].end, shortened.begin() + all[last - 1].end, ' ');
      tokens_.erase(tokens_.begin() + static_cast<std::ptrdiff_t>(first) + 1,
                    tokens_.begin() + static_cast<std::ptrdiff_t>(last));
    }
    const std::span<Series* const> own = series_for(lists.empty() ? line : shortened);
    auto list = lists.begin();
    for (std::size_t i = 0; i < std::min(tokens_.size(), own.size()); ++i) {
      if (list == lists.end() || all[list->first].begin != tokens_[i].begin) {
        add(own[i], tokens_[i]);
        continue;
      }
      const bool goes_on =
          open_list != nullptr && trimmed(line.substr(0, tokens_[i].begin)).empty();
      Series* const to = goes_on ? open_list : own[i];
      for (std::size_t member = list->first; member < list->last; ++member) add(to, all[member]);
      if (list++->is_open) open_list_ = to;
    }
  }

  /// One for each token, or none.
  std::span<Series* const> series_for(std::string_view line) {
    const std::size_t key = shape_of(line, tokens_, shape_) ^ headings_.hash();
    auto known = layouts_.find(key);
    if (known == layouts_.end() && (layouts_.size() < many_shapes || may_hold_claim(line)))
      known = layouts_.emplace(key, layout_of(line)).first;
    if (known != layouts_.end() && known->second.is_heading) {
      headings_.add(line);
    } else {
      headings_.close(line);
    }
    return known != layouts_.end() ? known->second.series : std::span<Series* const>();
  }

  /// A quick test, for output in which every line has a shape of its own.
  bool may_hold_claim(std::string_view line) {
    return std::ranges::any_of(tokens_, [&](Token token) {
      const auto [before, after] = words_around(line, token);
      const auto is_telling = [&](std::string_view word, bool is_after) {
        if (word.empty() || (!is_after && std::ranges::any_of(word, is_digit))) return false;
        const auto [known, is_new] = telling_words_.try_emplace(
            2 * std::hash<std::string_view>()(word) + (is_after ? 1 : 0));
        if (is_new)
          known->second = is_after ? suffix_of(word).unit.has_value()
                                   : unit_in(word) || speaks_of_time(words_of(word));
        return known->second;
      };
      return is_telling(after, true) || is_telling(before, false);
    });
  }

  /// Blanks the parts of a harness's line that hold no claim.
  [[nodiscard]] std::string without_harness_parts(std::string_view line) const {
    // Limit the length, since std::regex recurses on every character and could overflow the stack.
    constexpr std::size_t longest = 400;
    const std::string start(line.substr(0, longest));
    std::string kept(line);
    for (const Harness* harness : harnesses_) {
      for (const std::regex& pattern : harness->no_claims) {
        for (std::sregex_iterator match(start.begin(), start.end(), pattern), end; match != end;
             ++match)
          blank_groups(*match, kept);
      }
    }
    return kept;
  }

  Layout layout_of(std::string_view whole) {
    const std::string line = without_harness_parts(whole);
    const auto is_blank = [&](Token token) { return line[token.begin] == ' '; };
    std::vector<Token> tokens = tokens_;
    std::erase_if(tokens, is_blank);
    Layout layout = tokens.empty() ? Layout{} : layout_of(line, tokens);
    for (std::size_t i = 0; i < tokens_.size() && i <= layout.series.size(); ++i) {
      if (is_blank(tokens_[i]))
        layout.series.insert(layout.series.begin() + static_cast<std::ptrdiff_t>(i), nullptr);
    }
    return layout;
  }

  Layout layout_of(std::string_view line, std::span<const Token> tokens) {
    std::vector<Meaning> meanings = read_line(line, tokens, headings_);
    const auto text_of = [&](Token token) {
      return line.substr(token.begin, token.end - token.begin);
    };
    const bool has_decimals =
        std::ranges::any_of(tokens, [&](Token token) { return text_of(token).find('.') != npos; });
    // A heading's numbers count something, and no unit follows them.
    const bool are_counts = !has_decimals && std::ranges::all_of(tokens, [&](Token token) {
      const Suffix suffix = suffix_after(line.substr(0, token.begin), line.substr(token.end));
      return token.end < line.size() &&
             (!suffix.unit || line.substr(token.end + 1).starts_with('('));
    });
    const bool ends_in_words = std::ranges::any_of(line.substr(tokens.back().end), is_letter);
    if (are_counts && ends_in_words && unit_in(line) && meanings.front().column.empty())
      return {.is_heading = true};

    Layout layout;
    for (std::size_t i = 0; i < meanings.size(); ++i) {
      const bool is_kept = (wanted_ == Numbers::all || meanings[i].kind != Meaning::Kind::other ||
                            meanings[i].is_stamp || meanings[i].ratio != Meaning::Ratio::none) &&
                           !readings_of_token(text_of(tokens[i])).empty();
      layout.series.push_back(
          is_kept ? &series.emplace_back(Series{std::move(meanings[i]), stream_}) : nullptr);
    }
    return layout;
  }

  const std::set<const Harness*>& harnesses_;
  Numbers wanted_;
  const OutputStream* stream_ = nullptr;
  Headings headings_;
  /// The series of a list that continues from the previous line, or null.
  Series* open_list_ = nullptr;
  std::unordered_map<std::size_t, Layout> layouts_;
  /// Caches, by hash, whether a word marks the number beside it as a time or a rate.
  std::unordered_map<std::size_t, bool> telling_words_;
  std::uint32_t line_number_ = 0;
  std::vector<Token> tokens_;
  std::string shape_;
};

}  // namespace

std::string_view Series::text_of(std::uint32_t position) const {
  return std::string_view(stream->text).substr(numbers[position].offset, numbers[position].length);
}

std::string_view Series::line_of(std::uint32_t position) const {
  const std::string_view all = stream->text;
  const std::size_t begin = all.rfind('\n', numbers[position].offset) + 1;
  return trimmed(all.substr(begin, all.find('\n', begin) - begin));
}

std::deque<Series> find_series(std::span<const OutputStream> streams,
                               const std::set<const Harness*>& harnesses, Numbers wanted) {
  SeriesFinder finder(harnesses, wanted);
  for (const OutputStream& stream : streams) finder.read(stream);
  std::erase_if(finder.series, [](const Series& series) { return series.numbers.empty(); });
  return std::move(finder.series);
}

}  // namespace gputrace
