#include "launcher/reruns/lines.h"

#include <algorithm>

#include <cctype>
#include <unordered_map>

#include "launcher/output/full_values.h"
#include "launcher/output/timestamp.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

constexpr std::string_view separators = " \t,;|=:()[]{}<>\"'";

bool is_timing(const Figure& figure) {
  return figure.series != nullptr && (figure.series->kind == Meaning::Kind::duration ||
                                      figure.series->kind == Meaning::Kind::rate);
}

bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }

/// A name such as "resnet50" keeps its letters. A number, or what looks like a random id, has none.
void add_shape_of_part(std::string_view part, std::string& shape) {
  const bool is_hexadecimal = std::ranges::all_of(
      part, [](char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0; });
  const auto letters =
      static_cast<std::size_t>(std::ranges::find_if(part, is_digit) - part.begin());
  const bool has_digits = letters < part.size();
  if (!has_digits && (!is_hexadecimal || part.size() < 4)) {
    shape += part;
    return;
  }
  if (!is_hexadecimal && std::ranges::all_of(part.substr(letters), is_digit))
    shape += part.substr(0, letters);
  if (!shape.ends_with('#')) shape += '#';
}

std::string shape_of_word(std::string_view word) {
  if (word.starts_with('/') && word.find('/', 1) != npos) return "#";
  std::string shape;
  while (!word.empty()) {
    const auto size =
        static_cast<std::size_t>(std::ranges::find_if_not(word, is_alphanumeric) - word.begin());
    if (size > 0) add_shape_of_part(word.substr(0, size), shape);
    word.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return shape;
}

bool names_an_id(std::string_view word) {
  return mentions(words_of(word),
                  {"id ", "pid ", "tid ", "thread ", "worker ", "process ", "job ", "port "});
}

class LineSplitter {
 public:
  /// `figures` are those of the line that are in a series, in order.
  void split(OutputLine& line, std::span<const Figure> figures) {
    const std::string_view text = line.text;
    std::string_view last_word;
    for (std::size_t begin = text.find_first_not_of(separators); begin != npos;) {
      Field field;
      std::size_t end = begin;
      while (end < text.size() && separators.find(text[end]) == npos) {
        if (figures.empty() || figures.front().text.data() > &text[end]) {
          ++end;
          continue;
        }
        const std::string_view figure = field.figures.emplace_back(figures.front()).text;
        end = std::max(end, static_cast<std::size_t>(figure.data() - text.data()) + figure.size());
        figures = figures.subspan(1);
      }
      field.text = text.substr(begin, end - begin);
      field.always_differs = is_time_of_day(text, begin, end);
      add(std::move(field), last_word, line);
      last_word = text.substr(begin, end - begin);
      begin = text.find_first_not_of(separators, end);
    }
  }

 private:
  void add(Field field, std::string_view last_word, OutputLine& line) {
    const std::string_view word = field.text;
    const bool is_number = is_digit(word.front()) ||
                           (!field.figures.empty() && field.figures[0].text.data() == word.data());
    const std::string shape = is_number ? "#" : shape_of_word(word);
    if (shape.find('#') == npos) {
      // Leave units out of the shape, since a harness may pick another unit in another run.
      if (!shape.empty() && !facts_of(word).is_unit) (line.shape += shape) += ' ';
      return;
    }
    if (is_number && field.figures.empty())
      field.figures.push_back({word.substr(0, number_length(word, false))});
    field.always_differs |= std::ranges::any_of(field.figures, [](const Figure& figure) {
      return is_timing(figure) || (figure.series != nullptr && figure.series->is_stamp);
    });
    field.is_called_id =
        !last_word.empty() && !is_digit(last_word.back()) && facts_of(last_word).names_an_id;
    (line.shape += shape) += ' ';
    line.fields.push_back(std::move(field));
  }

  struct WordFacts {
    bool is_unit;
    bool names_an_id;
  };

  WordFacts facts_of(std::string_view word) {
    const auto [known, is_new] = words_.try_emplace(word);
    if (is_new) {
      const Suffix suffix = suffix_of(word);
      known->second = {suffix.unit && suffix.length == word.size(), names_an_id(word)};
    }
    return known->second;
  }

  std::unordered_map<std::string_view, WordFacts> words_;
};

}  // namespace

OutputLines::OutputLines(std::span<const OutputStream> streams,
                         std::span<const trace::SeenValue> values)
    : streams_(streams), series_(find_series(streams, {}, Numbers::all)) {
  add_full_values(values, series_);
}

void OutputLines::for_each(const std::function<void(OutputLine&&)>& visit) const {
  std::unordered_map<const OutputStream*, std::vector<Figure>> by_stream;
  for (const Series& series : series_) {
    for (std::uint32_t i = 0; i < series.size(); ++i)
      by_stream[series.stream].push_back({series.text_of(i), &series, series.numbers[i].seen});
  }
  const auto start_of = [](const Figure& figure) { return figure.text.data(); };
  LineSplitter splitter;
  for (const OutputStream& stream : streams_) {
    std::vector<Figure>& figures = by_stream[&stream];
    std::ranges::sort(figures, {}, start_of);
    const std::string_view file = stream.is_a_file() ? std::string_view(stream.name) : "";
    const std::string file_shape = shape_of_word(file.substr(file.rfind('/') + 1)) + '\n';
    std::string_view heading;
    auto next = figures.begin();
    for (std::string_view rest = stream.text; !rest.empty();) {
      OutputLine line{&stream, rest.substr(0, rest.find('\n')), file_shape, {{file}}, heading};
      rest.remove_prefix(std::min(rest.size(), line.text.size() + 1));
      const auto first = std::exchange(
          next, std::ranges::lower_bound(next, figures.end(), rest.data(), {}, start_of));
      if (!line.text.empty() && std::none_of(first, next, is_timing)) heading = line.text;
      splitter.split(line, {first, next});
      if (line.fields.size() > 1) visit(std::move(line));
    }
  }
}

}  // namespace gputrace
