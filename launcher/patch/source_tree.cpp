#include "launcher/patch/source_tree.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <regex>
#include <sstream>

#include "launcher/support/words.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;

std::string text_of_file(const fs::path& path) {
  constexpr std::uintmax_t largest = 4U << 20U;
  std::error_code error;
  if (file_size(path, error) > largest) return {};
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() && (is_letter(text[at]) || is_digit(text[at]) || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != npos; at = text.find(word, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + word.size())) return true;
  }
  return false;
}

/// Keeps every offset: continuations become blanks, and `#x` and `a##b` become names.
std::string as_statements(std::string_view body) {
  std::string text(body);
  boost::replace_all(text, "\\\r\n", " \r\n");
  boost::replace_all(text, "\\\n", " \n");
  std::ranges::replace(text, '#', '_');
  return text;
}

}  // namespace

Splice Macro::in_file(Splice splice) const {
  splice.begin += offset_in_file - offset_in_body;
  splice.end += offset_in_file - offset_in_body;
  if (const std::size_t ending = splice.text.find_first_of("\r\n"); ending != npos)
    splice.text.insert(ending, " \\");
  return splice;
}

std::optional<fs::path> SourceTree::editable(const std::string& file) {
  std::error_code error;
  const fs::path path = fs::canonical(file, error);
  const fs::path relative = path.lexically_relative(fs::current_path(error));
  if (!is_regular_file(path, error) || relative.empty() || *relative.begin() == ".." ||
      trace::is_in_python_package(path.native()))
    return std::nullopt;
  return relative;
}

std::vector<fs::path> SourceTree::with_headers(const fs::path& path) {
  static const std::regex include(R"re(^\s*#\s*include\s*["<]([^">]+))re");
  std::vector<fs::path> files{path};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const fs::path folder = files[i].parent_path();
    std::istringstream lines(text_of_file(files[i]));
    for (std::string line; std::getline(lines, line);) {
      std::smatch match;
      line.resize(
          std::min<std::size_t>(line.size(), 300));  // std::regex recurses on every character.
      if (!std::regex_search(line, match, include)) continue;
      // The compiler's search path is unknown, so the usual folders are tried.
      for (const fs::path& base :
           {folder, folder / "../include", fs::path("."), fs::path("include")}) {
        const auto header = editable(base / match.str(1));
        if (header && std::ranges::count(files, *header) == 0) files.push_back(*header);
        if (header) break;
      }
    }
  }
  return files;
}

bool SourceTree::can_call_cuda(const fs::path& path) {
  return std::ranges::any_of(with_headers(path), [](const fs::path& file) {
    const std::string text = text_of_file(file);
    constexpr std::array signs{"<cuda.h>",       "cuda_runtime",     "cublas_v2.h",
                               "<thrust/",       "<c10/cuda/",       "<ATen/cuda/",
                               "cudaMalloc(",    "cudaEventRecord(", "cudaDeviceSynchronize(",
                               "cuLaunchKernel("};
    return file.extension() == ".cu" || file.extension() == ".cuh" ||
           std::ranges::any_of(signs, [&](const char* sign) { return text.find(sign) != npos; });
  });
}

const SourceCode* SourceTree::code_of(const fs::path& path, bool is_python) {
  const auto [known, is_new] = files_.try_emplace(path);
  if (std::string text = is_new ? text_of_file(path) : ""; !text.empty())
    known->second =
        is_python ? parse_python(std::move(text)) : parse_cpp(std::move(text), can_call_cuda(path));
  return known->second.get();
}

std::vector<Macro> SourceTree::macros_on(const fs::path& path, int line) {
  constexpr std::string_view opening = "void body() { ";
  std::istringstream lines(text_of_file(path));
  std::string text;
  for (int number = 0; number < line; ++number) std::getline(lines, text);
  std::vector<Macro> macros;
  for (const fs::path& file : with_headers(path)) {
    const SourceCode* const code = code_of(file, false);
    if (code == nullptr) continue;
    const std::string_view source = code->tree.text();
    for (const SyntaxNode& definition : code->tree.root().all({"preproc_function_def"})) {
      if (!has_word(text, definition.field("name").text())) continue;
      // The parser's own idea of the body stops at a comment.
      const std::size_t begin = definition.field("parameters").end();
      std::size_t end = end_of_line(source, begin);
      while (end < source.size() && trimmed(source.substr(0, end), "\r\n").ends_with('\\') &&
             end - start_of_line(source, end - 1) > line_ending_at(source, end - 1).size())
        end = end_of_line(source, end);
      macros.push_back({file,
                        parse_cpp(std::string(opening) +
                                      as_statements(source.substr(begin, end - begin)) + "\n;}",
                                  can_call_cuda(path)),
                        begin, opening.size()});
    }
  }
  return macros;
}

}  // namespace gputrace
