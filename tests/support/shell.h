// Runs the built programs as a user would, from a shell in a scratch folder.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "launcher/support/scratch_folder.h"

namespace gputrace::test {

struct Outcome {
  /// As a shell gives it: 128 and up for a signal.
  int status = 0;
  std::string out;
  std::string err;
  /// The contents of report.json, if the command wrote it.
  nlohmann::json report;

  /// Each as "rule severity".
  [[nodiscard]] std::vector<std::string> findings() const;
  /// The same, without notes.
  [[nodiscard]] std::vector<std::string> objections() const;
  /// The same, without the notes that depend on how fast and how quiet the machine is.
  [[nodiscard]] std::vector<std::string> without_advice() const;
  [[nodiscard]] std::vector<std::string> verdicts() const;
  [[nodiscard]] std::vector<std::string> gaps() const;
  /// The first whose line has these words. The test fails if there is none.
  [[nodiscard]] const nlohmann::json& claim(const std::string& words) const;
  /// The number after the first "label " in the output.
  [[nodiscard]] double printed(const std::string& label) const;
};

using Strings = std::vector<std::string>;

/// In commands, `gputrace` and the test programs are on PATH, $BUILD is the build folder, and
/// `traced` stands for `gputrace --json report.json`.
class Shell {
 public:
  enum class Driver : std::uint8_t {
    /// Whatever the machine has.
    system,
    fake,
    /// The machine's in the tests that run on a GPU, and otherwise the fake.
    either,
  };
  explicit Shell(Driver driver = Driver::system);

  [[nodiscard]] Outcome run(const std::string& command) const;
  [[nodiscard]] std::filesystem::path file(const std::string& name) const {
    return folder_.path() / name;
  }

 private:
  ScratchFolder folder_;
  bool uses_fake_;
};

/// Whether GPUTRACE_TEST_GPU asks for the real driver.
bool on_real_gpu();
/// The repository's root.
std::filesystem::path source_folder();

std::string read_file(const std::filesystem::path& path);

inline Outcome run_on_fake(const std::string& command) {
  return Shell(Shell::Driver::fake).run(command);
}

}  // namespace gputrace::test
