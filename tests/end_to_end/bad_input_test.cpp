// Input that would cost the user a file, or the machine its memory.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("a forgotten file name overwrites no program and no source") {
  const std::string file = GENERATE("train.py", "Kernel.CU", "script", "binary", "link");
  const std::string option = GENERATE("--json", "verify --patch");
  const Outcome outcome = Shell().run(
      "echo 'print(1)' | tee train.py >Kernel.CU; echo '#!/bin/sh' >script; cp /bin/true binary; "
      "ln -s train.py link; cp " +
      file + " before; gputrace " + option + ' ' + file + " true; echo $?; cmp before " + file);
  CHECK(outcome.out == "2\n");
  CHECK(has(outcome.err, file + " is a program or a source file"));
}

TEST_CASE("an earlier report is overwritten") {
  CHECK(Shell().run("echo old >report.json; chmod +x report.json; traced true").report["schema"] ==
        1);
}

TEST_CASE("a small trace that expands to gigabytes is refused", "[unsanitized]") {
  // The format, what comes once, and what is repeated. Format 2's are tables of 8,192 empty rows.
  const auto [format, start, piece] = GENERATE(table<int, std::string, std::string>({
      {1, R"(b'{"kernel":"k"}\n')", R"(b'{"lengths":[' + b'1,' * 30000 + b'1]}\n')"},
      {1, "b''", R"(b'{"kernel":"k"}\n' * 9000)"},
      {1, "b''", R"(b'{"names":[' + b'{},' * 10**7 + b'{}]}\n')"},
      {2, "b''", R"(b'\x2a\x03\x08\x80\x40' * 999)"},
      {2, "b''", R"(b'\x92\x01\x03\x08\x80\x40' * 999)"},
      {2, "b''", R"(b'\x1a\x8e\x80\x40\x08\x01\x12\x06stdout\x12\x80\x80\x40' + b'1\n' * 2**19)"},
  }));
  CAPTURE(piece);
  const Outcome outcome = Shell().run(
      "python3 - <<'END'\nimport gzip\n"
      R"(head = b'{"format":"gputrace","version":)" +
      std::to_string(format) + R"(,"release":"0"}\n' + )" + start + "\npiece = " + piece +
      "\nopen('t', 'wb').write(gzip.compress(head) + gzip.compress(piece) * min(4 * 10**9 // "
      "len(piece), 9000))\n"
      "END\nulimit -v 2000000; gputrace report t");
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, "t is corrupt: it expands to far more"));
}

TEST_CASE("a trace of output that is one line over and over still opens") {
  const Outcome outcome =
      Shell(Shell::Driver::fake)
          .run(
              "gputrace -o t sh -c 'verify_scenarios right; yes \"the 1 line that this program "
              "prints again and again, "
              "many times over\" | head -c 90M' >/dev/null; gputrace report --json report.json t");
  CHECK(outcome.report["claim_counts"]["confirmed"] == 1);
}

TEST_CASE("SARIF has no suppressed finding, and a gap does not make code scanning drop it") {
  const Shell shell(Shell::Driver::fake);
  const Outcome suppressed = shell.run(
      "echo '*:*' >s; gputrace --suppressions s --sarif report.json verify_scenarios unwaited");
  CHECK(has(suppressed.err, "suppressed"));
  CHECK(suppressed.report["runs"].at(0)["results"].empty());
  const auto blind = shell.run("gputrace --sarif report.json static_program")
                         .report["runs"]
                         .at(0)["invocations"]
                         .at(0);
  CHECK(blind["executionSuccessful"] == true);
  CHECK(blind["toolExecutionNotifications"].at(0)["descriptor"]["id"] == "not-observed");
}

}  // namespace
}  // namespace gputrace::test
