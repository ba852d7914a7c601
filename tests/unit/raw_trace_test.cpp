// Raw files, which are read more than once.
#include <chrono>
#include <fstream>
#include <random>
#include <ranges>

#include "launcher/support/scratch_folder.h"
#include "launcher/timeline/call_order.h"
#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"
#include "trace/writer.h"

namespace gputrace::test {
namespace {

/// The calls' `count`s.
std::vector<std::uint32_t> in_order(const trace::Batches<trace::ThreadCall>& calls) {
  std::vector<std::uint32_t> numbers;
  for_each_by_begin(calls, [&](const trace::ThreadCall& call) { numbers.push_back(call.count); });
  return numbers;
}

TEST_CASE("calls come in the order of their beginning, and then of the file") {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const std::uint32_t disorder = GENERATE(1U, 10U, 1000U);
  std::vector<trace::ThreadCall> calls;
  calls.reserve(500);
  for (std::uint32_t i = 0; i < 500; ++i)
    calls.push_back({{.begin = static_cast<Nanos>(i / 3 + random() % disorder), .count = i}});
  const std::vector<std::uint32_t> found = in_order(in_batches(calls));
  std::ranges::stable_sort(calls, {}, &trace::Call::begin);
  CHECK(std::ranges::equal(found, calls, {}, {}, &trace::Call::count));
}

struct OpenRawFile {
  ScratchFolder folder;
  trace::File file;
  trace::Writer writer;

  OpenRawFile() {
    REQUIRE(file.create(folder.path().c_str(), UINT32_MAX));
    writer.attach(file);
  }
};

TEST_CASE_METHOD(OpenRawFile, "of what came before a part, only the lasting records are read") {
  const auto launch = [&](Nanos time, int count) {
    for (int i = 0; i < count; ++i) writer.append(trace::Call{.begin = time, .op = Op::kernel});
  };
  launch(1, 5000);
  writer.append(trace::Call{.begin = 2, .op = Op::create_queue});
  launch(3, 5000);
  const trace::Id text = writer.text("kept");
  launch(4, 5000);
  const Nanos since = std::chrono::steady_clock::now().time_since_epoch().count();
  launch(since, 3000);

  // The second chunk holds only launches, so it is not even looked at.
  const auto path = trace::raw_files_in(folder.path()).at(0);
  std::fstream(path).seekp(trace::header_size + trace::chunk_size + sizeof(trace::Thread))
      << "damage";
  CHECK(trace::read_process(path).damaged);
  const trace::Process part = trace::read_process(path, since);
  CHECK_FALSE(part.damaged);
  CHECK(in_order(part.calls).size() == 3001);
  CHECK(part.text(text) == "kept");
}

TEST_CASE_METHOD(OpenRawFile, "a raw file is read as it was when it was opened") {
  constexpr std::uint32_t count = 3000;
  for (std::uint32_t i = 0; i < count; ++i) writer.append(trace::Call{.begin = i, .count = i});
  const std::filesystem::path path = trace::raw_files_in(folder.path()).at(0);
  const trace::Process process = trace::read_process(path);

  SECTION("though it grows, and is then removed") {
    for (std::uint32_t i = 0; i < count; ++i) writer.append(trace::Call{});
    remove(path);
    CHECK(std::ranges::equal(in_order(process.calls), std::views::iota(0U, count)));
  }
  SECTION("or not at all, if it shrinks") {
    resize_file(path, trace::header_size + trace::chunk_size);
    CHECK_THROWS_WITH(in_order(process.calls), "a trace file changed while it was read");
  }
}

}  // namespace
}  // namespace gputrace::test
