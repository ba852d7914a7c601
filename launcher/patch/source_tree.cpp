#include "launcher/patch/source_tree.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <regex>
#include <sstream>

#include "launcher/patch/directives.h"
#include "launcher/support/words.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;

/// std::regex recurses on every character.
constexpr std::size_t longest_searched = 300;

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

struct Definition {
  std::string_view name;
  /// Of its body.
  std::size_t begin;
  std::size_t end;
};

/// The function-like macros, found line by line, since tree-sitter loses those that hold a comment.
std::vector<Definition> macros_in(std::string_view source) {
  static const std::regex head(R"(\s*#\s*define\s+(\w+)\([^)]*\))");
  std::vector<Definition> found;
  for (std::size_t begin = 0, end = 0; begin < source.size(); begin = end) {
    for (bool continues = true; continues && end < source.size();) {
      const std::size_t line = std::exchange(end, end_of_line(source, end));
      continues = trimmed(source.substr(line, end - line), "\r\n").ends_with('\\');
    }
    const std::string_view start = source.substr(begin, std::min(end - begin, longest_searched));
    if (std::cmatch match; std::regex_search(start.begin(), start.end(), match, head,
                                             std::regex_constants::match_continuous))
      found.push_back({{match[1].first, match[1].second},
                       begin + static_cast<std::size_t>(match.length()),
                       end});
  }
  return found;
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
  fs::path relative = path.lexically_relative(fs::current_path(error));
  if (!is_regular_file(path, error) || relative.empty() || *relative.begin() == ".." ||
      trace::is_in_python_package(path.native()))
    return std::nullopt;
  return relative;
}

std::vector<fs::path> SourceTree::with_headers(const fs::path& path, bool of_every_build) const {
  static const std::regex include(R"re(^\s*#\s*include\s*["<]([^">]+))re");
  std::vector<fs::path> files{path};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const fs::path folder = files[i].parent_path();
    // The compiler's search path is unknown, so the usual folders are tried too.
    std::vector<fs::path> bases{folder, folder / "../include", ".", "include"};
    bases.insert(bases.end(), folders_.begin(), folders_.end());
    const std::string text = text_of_file(files[i]);
    std::istringstream lines(of_every_build ? unconditional_part(text) : text);
    for (std::string line; std::getline(lines, line);) {
      std::smatch match;
      line.resize(std::min(line.size(), longest_searched));
      if (!std::regex_search(line, match, include)) continue;
      for (const fs::path& base : bases) {
        std::error_code absent;
        const fs::path header = fs::canonical(base / match.str(1), absent);
        if (absent) continue;
        if (std::ranges::count(files, header) == 0) files.push_back(header);
        break;
      }
    }
  }
  return files;
}

CudaHeaders SourceTree::cuda_headers_of(const fs::path& path, bool is_for_a_macro) const {
  using Seen = CudaHeaders::Seen;
  CudaHeaders found;
  for (const Seen seen : {Seen::in_some_builds, Seen::always}) {
    // A wait in a macro cannot have an #ifdef around it.
    if (is_for_a_macro && seen != Seen::always) continue;
    for (const fs::path& file : with_headers(path, seen == Seen::always)) {
      const std::string text =
          seen == Seen::always ? unconditional_part(text_of_file(file)) : text_of_file(file);
      const auto has_any = [&](std::initializer_list<std::string_view> signs) {
        return std::ranges::any_of(signs,
                                   [&](std::string_view sign) { return text.find(sign) != npos; });
      };
      if (has_any({"<cuda.h>", "\"cuda.h\"", "cuLaunchKernel("})) found.driver = seen;
      if (file.extension() == ".cu" || file.extension() == ".cuh" ||
          has_any({"cuda_runtime", "cublas_v2.h", "<thrust/", "<c10/cuda/", "<ATen/cuda/", "<<<",
                   "cudaMalloc(", "cudaEventRecord(", "cudaDeviceSynchronize("}))
        found.runtime = seen;
    }
  }
  return found;
}

const SourceCode* SourceTree::code_of(const fs::path& path, bool is_python) {
  const auto [known, is_new] = files_.try_emplace(path);
  if (std::string text = is_new ? text_of_file(path) : ""; !text.empty())
    known->second = is_python ? parse_python(std::move(text))
                              : parse_cpp(std::move(text), cuda_headers_of(path, false));
  return known->second.get();
}

std::vector<Macro> SourceTree::macros_on(const fs::path& path, int line) {
  constexpr std::string_view opening = "void body() { ";
  std::istringstream lines(text_of_file(path));
  std::string text;
  for (int number = 0; number < line; ++number) std::getline(lines, text);
  std::vector<Macro> macros;
  for (const fs::path& header : with_headers(path, false)) {
    const std::optional<fs::path> file = editable(header);
    const SourceCode* const code = file ? code_of(*file, false) : nullptr;
    if (!file || code == nullptr) continue;
    const std::string_view source = code->tree.text();
    for (const auto [name, begin, end] : macros_in(source)) {
      if (!has_word(text, name)) continue;
      const std::string body =
          std::string(opening) + as_statements(source.substr(begin, end - begin)) + "\n;}";
      macros.push_back(
          {*file, parse_cpp(body, cuda_headers_of(path, true)), begin, opening.size()});
    }
  }
  return macros;
}

}  // namespace gputrace
