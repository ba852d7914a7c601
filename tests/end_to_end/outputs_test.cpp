// Reports and traces are written whole, and never over the program's own files.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("no output replaces a file that the program wrote in the run") {
  const std::string option = GENERATE("--json", "--log-file", "--html", "-o", "verify --patch");
  const std::string before = GENERATE(":", ": >result");
  CAPTURE(option, before);
  const Outcome outcome =
      Shell().run(before + "; gputrace " + option +
                  " result sh -c 'echo mine >result'; echo $?; cat result; ls result.* | wc -l");
  CHECK(outcome.out == "125\nmine\n1\n");
  CHECK(has(outcome.err, "result was written during the run"));
  CHECK(has(outcome.err, "is in result.gputrace-"));
}

TEST_CASE("an output that is one of the program's arguments is refused") {
  const std::string argument = GENERATE("rows.csv", "--data=./rows.csv");
  const Outcome outcome = Shell().run("echo mine >rows.csv; gputrace --csv rows.csv true " +
                                      argument + "; cat rows.csv");
  CHECK(outcome.out == "mine\n");
  CHECK(has(outcome.err, "two purposes"));
}

TEST_CASE("the program does not see an output before it is written") {
  CHECK(Shell().run("gputrace --json new test ! -e new").status == 0);
}

TEST_CASE("a report that does not fit leaves the old one", "[unsanitized]") {
  const Outcome outcome = Shell().run(
      "echo old >page; (ulimit -f 4; gputrace --html page true; echo status $?) 2>&1 | cat; cat "
      "page*");
  CHECK(has(outcome.out, "cannot write page: File too large\nstatus 125\nold\n"));
  CHECK(outcome.out.ends_with("old\n"));
}

TEST_CASE("an output keeps its link and its mode, and may be an open file") {
  const Outcome outcome = Shell().run(R"(
      seq 9999 | tee real >open; chmod 640 real; ln -s real link; exec 3<>open
      gputrace --log-file link --csv /dev/fd/3 true; readlink link; stat -c %a real
      cat real; wc -l <&3)");
  CHECK(outcome.out == "real\n640\ngputrace: no GPU use was seen\n1\n");
}

TEST_CASE("a result that cannot be printed is an error") {
  const std::string command =
      GENERATE("gputrace compare t t >/dev/full", "gputrace explain >/dev/full",
               "gputrace report t 2>/dev/full", "gputrace true 2>/dev/full");
  CHECK(Shell().run("gputrace -o t true; " + command).status == 125);
}

TEST_CASE("children that use no GPU stay within the size limit, and crowd out no GPU work") {
  const Outcome outcome = run_on_fake(R"(traced --max-trace-size 2MB bash -c '
      for i in $(seq 100); do date; (echo $EPOCHREALTIME; exec true); done >/dev/null
      host_scenarios by_chrono; echo size $(du -sk $GPUTRACE_DIR)')");
  CHECK(outcome.printed("size") < 2048);
  CHECK(outcome.gaps().empty());
  CHECK(outcome.objections() == Strings{"host-timer-no-sync error"});
}

TEST_CASE("a gate around another gputrace fails, and the inner one judges the program") {
  const std::string inner = GENERATE("gputrace", "other/bin/gputrace");
  const Outcome outcome = run_on_fake(
      "mkdir -p other/{bin,lib}; cp $BUILD/bin/gputrace other/bin; cp $BUILD/lib/*.so other/lib\n"
      "traced --delay 1h --fail-on error sh -c '" +
      inner + " host_scenarios by_chrono'");
  CHECK(outcome.status == 1);
  CHECK(std::ranges::count(outcome.gaps(), "nested-gputrace") == 1);
  CHECK(has(outcome.err, "the printed number is wrong"));
}

}  // namespace
}  // namespace gputrace::test
