#include "launcher/cli/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "launcher/cli/options.h"
#include "launcher/saved/trace_reader.h"
#include "launcher/support/descriptor.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

/// An option whose value was forgotten takes the next word, as in `--json train.py`.
bool is_program_or_source(const std::filesystem::path& path) {
  constexpr std::array suffixes{
      ".py",  ".pyx", ".ipynb", ".c", ".cc",  ".cpp", ".cxx", ".h",    ".hh",     ".hpp",  ".cu",
      ".cuh", ".cl",  ".ptx",   ".f", ".f90", ".cuf", ".rs",  ".go",   ".jl",     ".java", ".jar",
      ".js",  ".lua", ".m",     ".r", ".pl",  ".rb",  ".sh",  ".bash", ".sbatch", ".slurm"};
  std::error_code error;
  if (!is_regular_file(path, error)) return false;
  std::string start(4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\177ELF" || start.starts_with("#!") ||
         std::ranges::count(suffixes, lower_case(canonical(path, error).extension().native())) > 0;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (is_trace(path_)) throw UsageError(path_ + " is a trace, so it is not overwritten");
  if (is_program_or_source(path_)) {
    throw UsageError(path_ +
                     " is a program or a source file, so it is not overwritten; is the option's "
                     "own file name missing?");
  }
  // As in `--json /dev/stdout >log`, where the file also holds the program's output.
  std::error_code error;
  const bool is_shared = std::filesystem::equivalent(path_, "/dev/stdout", error) ||
                         std::filesystem::equivalent(path_, "/dev/stderr", error);
  const auto status = std::filesystem::status(path_, error);
  if (!is_shared && (!exists(status) || is_regular_file(status))) {
    file_.emplace(path_);
    return;
  }
  stream_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (stream_ < 0)
    throw UsageError(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
}

OutputFile::~OutputFile() { close(stream_); }

void OutputFile::write(std::string_view contents) const {
  const auto fill = [&](int descriptor) {
    const int error = write_all(descriptor, contents) ? 0 : errno;
    // A network file system may report a full disk only on closing.
    if (close(descriptor) != 0 || error != 0)
      throw std::system_error(error != 0 ? error : errno, std::generic_category());
  };
  if (file_) {
    file_->write(fill, DEFFILEMODE);
  } else if (!write_all(stream_, contents)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
  }
}

}  // namespace gputrace
