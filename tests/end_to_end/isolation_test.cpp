// A run that is isolated sees its own changes to files, and makes none.
#include "launcher/isolation/isolation.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher/run/spawn.h"
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

/// Names, contents, modes and times.
const std::string snapshot =
    "find data runs.db* -printf '%p %m %T@ %l\\n' | sort; cat $(find data -type f)";

/// Runs a script in the shell's folder, and gives what it prints.
std::string isolated(const Shell& shell, const std::string& script) {
  const ScratchFolder folder;
  const int printed = open(shell.file("printed").c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  const pid_t tracer = start_child({{STDOUT_FILENO, printed}}, ProcessGroup::shared, [&] {
    std::filesystem::current_path(shell.file(""));
    Isolation(folder.path() / "run")
        .run([](FileView&) {}, [&] { execute({"bash", "-c", script}, set_of({})); });
  });
  waitpid(tracer, nullptr, 0);
  return read_file(shell.file("printed"));
}

TEST_CASE("random operations on files go as they really would, and change nothing") {
  const int seed = GENERATE(range(1, 13));
  CAPTURE(seed);
  const Shell shell;
  const std::string run = "cd data; /usr/bin/python3 -B " +
                          (source_folder() / "tests/programs/python/file_operations.py").string();
  REQUIRE(shell.run(fmt::format("mkdir data; {} {} 120", run, 100 + seed)).status == 0);
  const std::string before = shell.run(snapshot).out;
  const std::string script = fmt::format("{} {} 120", run, seed);
  const std::string seen = isolated(shell, script);
  CHECK(shell.run(snapshot).out == before);
  CHECK(has(seen, "\n119 "));
  CHECK(seen == shell.run(script).out);
}

TEST_CASE("common tools work in an isolated run, and change nothing") {
  const std::string script = GENERATE(
      "rm -r data; ls", "mv data old; mkdir data; echo new >data/rows; cat old/rows data/rows",
      "cp /bin/echo data/tool; data/tool made here", "chmod -R 700 data; stat -c %a data/rows",
      "sed -i s/one/two/ data/rows; cat data/rows",
      "ln data/rows data/twin; echo more >>data/twin; cat data/rows",
      "exec 4<data/rows; echo more >>/dev/fd/4; cat data/rows",
      "tar czf all.tgz data; rm -r data; tar xzf all.tgz; find data | sort",
      "cd data/a/b; echo up >../../rows; cd ../..; cat rows",
      "yes | head -n 2 >data/rows; wc -l data/rows");
  CAPTURE(script);
  const Shell shell;
  REQUIRE(shell
              .run("mkdir -p data/a/b/c/d/e/f/g; echo one | tee data/rows data/a/b/c/d/e/f/g/h; "
                   "touch printed")
              .status == 0);
  const std::string before = shell.run(snapshot).out;
  const std::string seen = isolated(shell, script);
  CHECK(shell.run(snapshot).out == before);
  CHECK(seen == shell.run(script).out);
}

}  // namespace
}  // namespace gputrace::test
