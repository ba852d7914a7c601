#include "launcher/verdicts/timer_titles.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "launcher/support/text.h"
#include "launcher/support/words.h"
#include "launcher/symbols/kernel_names.h"

namespace gputrace {
namespace {

constexpr std::size_t widest_name = 24;

struct Title {
  const TimerSummary* timer = nullptr;
  /// Its printed row, its NVTX range or its kernel: in full, and as it is shown.
  std::string whole_name;
  std::string name;
  std::string function;
  std::string number;

  [[nodiscard]] std::string text() const {
    const std::string both = name + (name.empty() || function.empty() ? "" : ", ") + function;
    return label_of(*timer) + (both.empty() ? "" : " (" + both + ')') + number;
  }
};

using Alike = std::span<Title* const>;

/// Shows the words in which long names begin to differ, and not their common start.
void show_differences(Alike alike) {
  const std::string& first = alike.front()->whole_name;
  std::size_t common = npos;
  for (const Title* title : alike) {
    if (title->whole_name == first) continue;
    const auto differs = std::ranges::mismatch(first, title->whole_name).in1;
    common = std::min(common, static_cast<std::size_t>(differs - first.begin()));
  }
  if (common == npos) return;
  for (Title* title : alike) {
    const std::string& whole = title->whole_name;
    std::string_view words =
        trimmed(std::string_view(whole).substr(0, whole.find(' ', common + 1)), " ,;");
    while (width_of(words) >= widest_name && words.find(' ') != npos)
      words = trimmed(words.substr(words.find(' ')), " ,;");
    title->name = (words.data() > whole.data() ? "…" : "") + shorten_start(words, widest_name);
  }
}

/// Timers at the same lines launch different kernels, or lie in different instances of a template.
void add_functions(Alike alike) {
  std::vector<std::string> functions;
  for (const Title* title : alike) {
    const TimerSummary& timer = *title->timer;
    functions.push_back(timer.kernel.empty() ? *timer.stop.function : timer.kernel);
  }
  if (std::ranges::count(functions, functions.front()) == std::ssize(functions)) return;
  const KernelNames names(functions);
  for (std::size_t i = 0; i < alike.size(); ++i) {
    Title& title = *alike[i];
    const std::string function = names.of(functions[i]);
    title.function = function.substr(0, function.find('('));
    if (title.timer->name.empty() && title.timer->shape.empty()) title.name.clear();
  }
}

void add_numbers(Alike alike) {
  for (std::size_t i = 0; i < alike.size(); ++i) alike[i]->number = fmt::format(" #{}", i + 1);
}

}  // namespace

std::vector<std::string> titles_of(std::span<const TimerSummary> timers) {
  std::vector<Title> titles;
  for (const TimerSummary& timer : timers) {
    std::string name = timer.shape.empty() ? timer.name : timer.shape;
    name = printable(name.empty() ? Location{.function = timer.kernel}.short_function() : name);
    titles.push_back({&timer, name, shorten_label(name, widest_name)});
  }
  for (const auto tell_apart : {show_differences, add_functions, add_numbers}) {
    std::map<std::string, std::vector<Title*>> by_text;
    for (Title& title : titles) by_text[title.text()].push_back(&title);
    for (const auto& [text, alike] : by_text) {
      if (alike.size() > 1) tell_apart(alike);
    }
  }
  std::vector<std::string> texts(titles.size());
  std::ranges::transform(titles, texts.begin(), &Title::text);
  return texts;
}

}  // namespace gputrace
