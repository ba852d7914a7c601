#include "launcher/reruns/ratios.h"

#include <utility>

#include "launcher/reruns/lines.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

bool speaks_of_performance(std::string_view text) {
  return mentions(words_of(text),
                  {"speed", "faster ", "slow", "utili", "mfu ", "hfu ", "efficiency ", "peak ",
                   "score ", "perf ", "performance ", "realtime ", "rtf "});
}

}  // namespace

std::vector<Ratio> find_ratios(std::span<const OutputStream> output) {
  constexpr std::size_t most = 1000;
  std::vector<Ratio> found;
  OutputLines(output).for_each([&](const OutputLine& line) {
    const char* words_from = line.text.data();
    for (std::size_t i = 1; i < line.fields.size() && found.size() < most; ++i) {
      const Field& field = line.fields[i];
      if (field.figures.empty()) continue;
      const char* const words_until = i + 1 < line.fields.size()
                                          ? field.text.data() + field.text.size()
                                          : line.text.data() + line.text.size();
      const std::string_view around(std::exchange(words_from, words_until), words_until);
      const std::vector<Number> readings = readings_of_token(field.figures[0].text);
      const bool stands_alone = !line.stream->is_a_file() && trimmed(line.text) == field.text;
      if (field.figures.size() == 1 && !readings.empty() &&
          (stands_alone || speaks_of_performance(around)))
        found.push_back({line.stream, line.text, field.figures[0].text, readings[0].value});
    }
  });
  return found;
}

}  // namespace gputrace
