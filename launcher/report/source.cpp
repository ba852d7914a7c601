#include "launcher/report/source.h"

#include <boost/algorithm/string/trim.hpp>
#include <filesystem>
#include <fstream>

namespace gputrace {

std::vector<std::string> excerpt_of(const Location& start, const Location& stop) {
  constexpr int most_lines = 12;
  constexpr std::size_t longest_line = 1000;
  std::error_code error;
  if (!std::filesystem::is_regular_file(stop.file, error)) return {};
  const bool is_near =
      start.file == stop.file && start.line < stop.line && stop.line - start.line < most_lines;

  std::ifstream file(stop.file);
  std::vector<std::string> lines;
  std::string text;
  for (int line = 1; line <= stop.line; ++line) {
    if (!std::getline(file, text)) return {};
    if (line >= (is_near ? start.line : stop.line))
      lines.push_back(boost::trim_right_copy(text.substr(0, longest_line)));
  }
  return lines;
}

std::string relative_path_of(const std::string& file) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path path = fs::canonical(file, error);
  if (error) return {};
  fs::path root = path.parent_path();
  while (root.has_relative_path() && !exists(root / ".git", error)) root = root.parent_path();
  const fs::path relative =
      path.lexically_relative(root.has_relative_path() ? root : fs::current_path(error));
  return relative.empty() || *relative.begin() == ".." ? "" : relative;
}

}  // namespace gputrace
