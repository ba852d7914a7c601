// The copy of a program's output, at its limit.

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "launcher/analysis/analysis.h"
#include "launcher/run/spool.h"
#include "launcher/support/scratch_folder.h"
#include "tests/support/catch.h"
#include "trace/environment.h"
#include "trace/writer.h"

namespace gputrace::test {
namespace {

TEST_CASE("past its limit the output keeps its end, and the report has a gap") {
  const ScratchFolder folder;
  trace::File file;
  REQUIRE(file.create(folder.path().c_str(), UINT32_MAX));
  trace::Writer writer;
  writer.attach(file);
  writer.append(trace::Call{.op = trace::Op::kernel});
  const std::size_t limit = GENERATE(std::size_t{1000}, Spool::default_limit);
  Spool spool(folder.path() / (std::string(environment::output_prefix) + "1"), limit);
  for (int i = 0; i < 400'000; ++i) spool.add(fmt::format("this is line {}\n", i));
  spool.add("the end 1.5");
  spool.finish();

  const Evidence evidence = read_raw_folder(folder.path());
  const std::string& text = evidence.output.at(0).text;
  CHECK(text.starts_with("this is line 0\n"));
  CHECK(text.ends_with("line 399999\nthe end 1.5\n"));
  CHECK(has(text, "line 100000\n") == (limit > 1000));
  CHECK(std::ranges::count(evidence.gaps, output_limit, &Gap::kind) == (limit > 1000 ? 0 : 1));
}

TEST_CASE("output that cannot be kept is a gap that fails the gate") {
  const ScratchFolder folder;
  const auto file = folder.path() / (std::string(environment::output_prefix) + "1");
  create_symlink("/dev/full", file);
  Spool spool(file);
  spool.add("took 1.5 ms\n");
  spool.finish();
  const Evidence evidence = read_raw_folder(folder.path());
  CHECK(std::ranges::count(evidence.gaps, "calls-lost", &Gap::kind) == 1);
}

}  // namespace
}  // namespace gputrace::test
