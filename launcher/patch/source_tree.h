// The user's source files below the working directory, parsed when they are first needed.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "launcher/patch/language.h"

namespace gputrace {

/// The body of a function-like macro, parsed as a function's.
struct Macro {
  std::filesystem::path file;
  std::unique_ptr<SourceCode> body;
  /// Where the body starts in the file, and in what was parsed.
  std::size_t offset_in_file = 0;
  std::size_t offset_in_body = 0;

  /// Turns a change to the body into one to the file.
  [[nodiscard]] Splice in_file(Splice splice) const;
};

class SourceTree {
 public:
  /// Headers are also looked for in these folders.
  explicit SourceTree(std::set<std::filesystem::path> folders) : folders_(std::move(folders)) {}

  /// Relative to the working directory. Nothing for a file that is elsewhere, or is installed.
  static std::optional<std::filesystem::path> editable(const std::string& file);

  /// Takes such a path. Null if the file cannot be read, or is over 4 MB.
  const SourceCode* code_of(const std::filesystem::path& path, bool is_python);

  /// The macros that a line of a C++ file uses, of those that it or its own headers define.
  std::vector<Macro> macros_on(const std::filesystem::path& path, int line);

 private:
  /// The file and those of its headers that can be found, directly included or not.
  [[nodiscard]] std::vector<std::filesystem::path> with_headers(const std::filesystem::path& path,
                                                                bool of_every_build) const;
  [[nodiscard]] CudaHeaders cuda_headers_of(const std::filesystem::path& path,
                                            bool is_for_a_macro) const;

  std::set<std::filesystem::path> folders_;

  std::map<std::filesystem::path, std::unique_ptr<SourceCode>> files_;
};

}  // namespace gputrace
