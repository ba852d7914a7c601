#include "launcher/timeline/sources.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "launcher/support/secrets.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;

std::string relative_path_of(const std::string& file) {
  std::error_code error;
  const fs::path path = fs::canonical(file, error);
  if (error) return {};
  fs::path root = path.parent_path();
  while (root.has_relative_path() && !exists(root / ".git", error)) root = root.parent_path();
  const fs::path relative =
      path.lexically_relative(root.has_relative_path() ? root : fs::current_path(error));
  return relative.empty() || *relative.begin() == ".." ? "" : relative;
}

std::map<int, std::string> numbered_lines(std::istream& input) {
  constexpr std::size_t longest_line = 1000;
  std::map<int, std::string> lines;
  int number = 0;
  for (std::string text; std::getline(input, text);) {
    text.resize(std::min(longest_line, text.find_last_not_of(" \t\r") + 1));
    mask_secrets(text, TextKind::source);
    lines[++number] = std::move(text);
  }
  return lines;
}

SourceFile read_source_file(const std::string& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return {};
  std::ifstream file(path);
  return {relative_path_of(path), numbered_lines(file)};
}

}  // namespace

void Sources::add(const std::string& name, std::istream& text) {
  files_[name].lines = numbered_lines(text);
}

const SourceFile& Sources::file(const std::string& path) const {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new && !is_saved_) entry->second = read_source_file(path);
  return entry->second;
}

std::vector<std::string> Sources::excerpt_of(const Location& start, const Location& stop) const {
  const std::map<int, std::string>& lines = file(stop.file).lines;
  const bool is_near =
      start.file == stop.file && start.line < stop.line && stop.line - start.line < most_lines;
  std::vector<std::string> excerpt;
  for (int line = stop.line; line >= (is_near ? start.line : stop.line) && lines.contains(line);
       --line)
    excerpt.insert(excerpt.begin(), lines.at(line));
  return excerpt;
}

}  // namespace gputrace
