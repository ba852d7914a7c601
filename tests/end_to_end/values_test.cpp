// The hooks that see floats as they are formatted.

#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Strings bases_in(const Outcome& outcome) {
  Strings found;
  for (const auto& claim : outcome.report["claims"]) found.push_back(claim["basis"].dump());
  return found;
}

TEST_CASE("the printf family and iostreams show a number's full value", "[opencl]") {
  const std::string program = GENERATE("formatting", "formatting_fortified");
  CHECK(bases_in(Shell().run("traced " + program)) == Strings(5, "\"value\""));
}

TEST_CASE("formatting gives the same bytes, results and errno as alone", "[opencl]") {
  const std::string program = GENERATE("formatting oddities", "formatting_fortified oddities");
  const Outcome alone = Shell().run(program);
  REQUIRE(has(alone.out, "No such file or directory 2.500000|"));
  CHECK(Shell().run("traced " + program).out == alone.out);
}

TEST_CASE("a library that replaces printf alone still gets the text", "[opencl]") {
  const Outcome outcome = Shell().run(R"(cat >log.c <<'END'
#include <stdarg.h>
#include <stdio.h>
int printf(const char* format, ...) {
  va_list list;
  va_start(list, format);
  fputs("LOG ", stdout);
  return vfprintf(stdout, format, list);
}
END
      cc -shared -fPIC -fno-builtin -o log.so log.c; LD_PRELOAD=$PWD/log.so traced formatting)");
  CHECK(has(outcome.out, "LOG 5% of printf"));
  CHECK(bases_in(outcome) == Strings(5, "\"value\""));
}

TEST_CASE("millions of floats fill neither the raw trace nor the saved one", "[opencl]") {
  const Outcome outcome = Shell().run(
      "gputrace --json report.json --max-trace-size 4M -o t formatting many >/dev/null; zcat <t | "
      "wc -c");
  CHECK(outcome.report["gaps"].empty());
  CHECK(bases_in(outcome) == Strings(5, "\"value\""));
  CHECK(std::stoi(outcome.out) < 50'000);
}

}  // namespace
}  // namespace gputrace::test
