// The gputrace command as a wrapper, and its handling of bad input.
#include <csignal>

#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("a program that uses no GPU runs as usual, and the report is one line") {
  const Outcome outcome = Shell().run(
      "echo input | gputrace sh -c 'cat; echo \"$1\"; exit 3' sh --help; s=$?; ls tmp; exit $s");
  CHECK(outcome.status == 3);
  CHECK(outcome.out == "input\n--help\n");
  CHECK(outcome.err == "gputrace: no GPU use was seen\n");
}

TEST_CASE("bad input gets one line and its own exit status") {
  const auto [command, status, cause] = GENERATE(table<std::string, int, std::string>({
      {"gputrace ./missing", 127, "./missing: no such file"},
      {"gputrace missing-command", 127, "command not found"},
      {"cp /bin/true app; gputrace app", 127, "did you mean ./app?"},
      {"touch plain; gputrace ./plain", 126, "Permission denied"},
      {"gputrace /", 126, "cannot execute /"},
      {"echo '#!/missing' >s; chmod +x s; gputrace ./s", 126, "interpreter is missing"},
      {"gputrace --bogus touch ran", 2, "--bogus"},
      {"gputrace --js x touch ran", 2, "--js"},
      {"gputrace --json", 2, "--json"},
      {"gputrace --json --no-cupti touch ran", 2, "--json"},
      {"gputrace", 2, "no program"},
      {"gputrace --json no/folder touch ran", 2, "cannot write no/folder"},
      {"gputrace --json tmp touch ran", 2, "cannot write tmp"},
      {"gputrace --delay soon touch ran", 2, "--delay takes a time"},
      {"gputrace --duration -1 touch ran", 2, "--duration takes a time"},
      {"gputrace --max-trace-size 5 touch ran", 2, "1MB or more"},
      {"gputrace --capture-range nvtx: touch ran", 2, "nvtx:NAME"},
      {"gputrace --error-exitcode 256 touch ran", 2, "1 to 255"},
      {"gputrace --fail-on note touch ran", 2, "error, warning or unchecked"},
      {"gputrace --fail-above 5 touch ran", 2, "does not apply to a run"},
      {"gputrace report --no-cupti tmp", 2, "does not apply to report"},
      {"gputrace compare one", 2, "two traces"},
      {"gputrace report 1", 2, "neither a trace nor a process"},
      {"gputrace report", 2, "one trace"},
      {"gputrace report missing", 2, "missing"},
      {"gputrace report tmp", 2, "no gputrace files"},
      {"TMPDIR=/missing gputrace touch ran", 125, "TMPDIR"},
  }));
  CAPTURE(command);
  const Shell shell;
  const Outcome outcome = shell.run(command);
  CHECK(outcome.status == status);
  CHECK(has(outcome.err, cause));
  CHECK(occurrences(outcome.err, "\n") == 1);
  CHECK_FALSE(exists(shell.file("ran")));
}

TEST_CASE("an output file is neither emptied nor left behind when the program cannot start") {
  const Shell shell;
  CHECK(shell.run("echo old >a; gputrace --json a ./missing; gputrace --json b ./missing; cat a b")
            .out == "old\n");
  CHECK(shell.run("seq 9999 >report.json; traced true").report["schema"] == 1);
}

TEST_CASE("a report that cannot be written is an error") {
  const Outcome outcome = Shell().run("gputrace --json /dev/full true");
  CHECK(outcome.status == 125);
  CHECK(has(outcome.err, "No space left"));
}

TEST_CASE("--help and --version go to stdout") {
  CHECK(has(Shell().run("gputrace --help").out, "--no-cupti"));
  CHECK(Shell().run("gputrace --version").out.starts_with("gputrace 0."));
}

TEST_CASE("an installed tree has the licences of what is compiled in", "[native]") {
  const Outcome outcome = Shell().run(
      "cmake --install $BUILD --prefix tree >/dev/null; find "
      "tree/share/doc/gputrace/licenses/tree_sitter*");
  CHECK(occurrences(outcome.out, "LICENSE") >= 4);
}

TEST_CASE("the libraries are found where `pip install --target` leaves them") {
  CHECK(Shell()
            .run("mkdir bin gputrace; cp $BUILD/bin/gputrace bin; ln -s $BUILD/lib gputrace/lib;"
                 "bin/gputrace true")
            .status == 0);
}

TEST_CASE("a signal sent to gputrace reaches the program") {
  const std::string signal = GENERATE("TERM", "HUP", "USR1");
  const Outcome outcome = Shell().run("gputrace sh -c 'trap \"echo got it; exit 9\" " + signal +
                                      "; touch ready; while :; do sleep 0.05; done' &\n"
                                      "until [ -e ready ]; do sleep 0.01; done; kill -" +
                                      signal + " $!; wait $!");
  CHECK(outcome.status == 9);
  CHECK(outcome.out == "got it\n");
}

TEST_CASE("a signal arrives once, whether it was sent to the job or to gputrace") {
  const auto [sending, count] = GENERATE(table<std::string, std::string>({
      {"kill -TERM -- -$!", "1"},
      {"kill -TERM $!", "1"},
      {"for i in 1 2 3; do kill -RTMIN -- -$!; done; kill -RTMIN $!", "4"},
      {"kill -TERM $(pgrep -g $! gputrace)", "1"},
      {"kill -TERM $(pgrep -g $!)", "1"},
  }));
  CAPTURE(sending);
  const Outcome outcome = Shell(Shell::Driver::fake)
                              .run(
                                  "set -m; gputrace process_scenarios counts_signals &\n"
                                  "until [ -e ready ]; do sleep 0.01; done\n" +
                                  sending + "; sleep 0.05; kill -RTMIN+1 $!; wait $!");
  CHECK(outcome.out == count + "\n");
}

TEST_CASE("gputrace stops when the program does, and goes on when it does") {
  const Outcome outcome = Shell().run(R"(
      gputrace sh -c 'echo $$ >pid; kill -STOP $$; exit 3' &
      for i in $(seq 300); do ps -o stat= $! | grep -q T && echo stopped && break; sleep 0.01; done
      kill -CONT $(cat pid); wait $!)");
  CHECK(outcome.out == "stopped\n");
  CHECK(outcome.status == 3);
}

TEST_CASE("gputrace can still print to a pipe after it has run a program of its own") {
  CHECK(has(Shell(Shell::Driver::fake).run("gputrace doctor | cat").out, "preloading"));
}

TEST_CASE("a script without #! is run by sh, and a foreign binary is not") {
  const Shell shell;
  CHECK(shell.run("echo 'echo ran $1' >s; chmod +x s; gputrace ./s a; PATH=.:$PATH gputrace s b")
            .out == "ran a\nran b\n");
  CHECK(shell.run(R"(printf '\177ELF\0\0\ntouch ran' >b; chmod +x b; gputrace ./b)").status == 126);
  CHECK_FALSE(exists(shell.file("ran")));
}

TEST_CASE("gputrace dies of the program's signal, not merely with its number") {
  const Outcome outcome = Shell().run(
      R"(python3 -c 'import subprocess as s; print(s.call(["gputrace", "sh", "-c", "kill $$"]))')");
  CHECK(outcome.out == "-" + std::to_string(SIGTERM) + "\n");
}

TEST_CASE("the program inherits closed descriptors, and none of gputrace's") {
  const Shell shell;
  const std::string list = " sh -c 'ls /proc/$$/fd' <&-";
  CHECK(shell.run("traced" + list).out == shell.run(list).out);
}

TEST_CASE("colour is for terminals, unless NO_COLOR is set") {
  const Shell shell;
  const std::string on_terminal = "TERM=xterm script -qec 'gputrace true' /dev/null";
  CHECK(has(shell.run("NO_COLOR= " + on_terminal).out, "\x1b["));
  CHECK_FALSE(has(shell.run("NO_COLOR=1 " + on_terminal).out, "\x1b["));
}

TEST_CASE("the package runs from a path with spaces, on its own libraries", "[unsanitized]") {
  const Outcome outcome = Shell(Shell::Driver::fake).run(R"(
      cmake --install $BUILD --prefix staged >/dev/null; mv staged "my tööls"
      ldd "my tööls/bin/gputrace"
      "my tööls/bin/gputrace" --json report.json env LD_PRELOAD= event_scenarios waits_for_event)");
  for (const std::string library : {"libdw", "libelf", "libfmt"}) {
    CHECK(has(outcome.out, "tööls/bin/../lib/gputrace/" + library));
  }
  CHECK_FALSE(has(outcome.out, "boost"));
  CHECK_FALSE(has(outcome.out, "libcu"));
  CHECK(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.gaps().empty());
}

}  // namespace
}  // namespace gputrace::test
