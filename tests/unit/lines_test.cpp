// Time by source line, and the names of hidden waits.
#include "launcher/formats/csv.h"
#include "launcher/formats/terminal.h"
#include "launcher/lines/wait_causes.h"
#include "launcher/verdicts/merge.h"
#include "tests/support/catch.h"
#include "tests/support/frames.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

const Location in_script = python("/home/train.py", 7);

struct LinedProgram : TimingProgram {
  std::map<int, std::string> script;

  LinedProgram() { is_the_users = true; }

  void launch(trace::Id site, double ms) {
    call(Op::kernel, legacy, 0, 0, site);
    activity(ms);
  }
  void block(trace::Id site, Op op, double ms, std::uint16_t flags = 0) {
    trace::ThreadCall& made = call(op, legacy, 0, flags, site);
    if (op == Op::copy) activity(0.001, trace::ActivityKind::copy);
    sleep(ms);
    made.end = now;
  }

  [[nodiscard]] Report lined() const {
    Evidence all = evidence();
    all.sources = Sources(std::map<std::string, SourceFile>{{in_script.file, {"", script}}});
    return judge(all, {.lines = true});
  }
  [[nodiscard]] std::vector<LineUse> lines() const {
    return lined().lines.value_or(std::vector<LineUse>());
  }
};

TEST_CASE("each line gets its GPU time, launches, bytes and blocked time") {
  LinedProgram t;
  for (int i = 0; i < 3; ++i) t.launch(20, 2);
  t.block(21, Op::wait_context, 6);
  t.launch_size = 4000;
  t.block(5, Op::copy, 1, trace::flag::drains_queue);
  t.block(5, Op::copy, 1);
  t.activities.back().is_pageable = true;
  t.block(22, Op::wait_context, 3, trace::flag::frees);
  t.block(23, Op::wait_queue, 1, trace::flag::poll);

  const std::vector<LineUse> lines = t.lines();
  REQUIRE(lines.size() == 4);
  CHECK(lines[0].bytes_copied == 8000);
  CHECK(lines[0].hidden_waits.at(0).cause == "a copy from pageable memory");
  CHECK(lines[0].hidden_waits.at(0).count == 2);
  CHECK(lines[0].blocked == 2'000'000);
  CHECK(lines[1].gpu_time == 6'000'000);
  CHECK(lines[1].launches == 3);
  CHECK(lines[2].blocked == 6'000'000);
  CHECK(lines[2].hidden_waits.empty());
  CHECK(lines[3].hidden_waits.at(0).cause == "cudaFree");
  CHECK(has(lines_csv_report(t.lined()),
            R"("/home/a.cu",22,"main","",0.000000,false,0,0,3.000000,"cudaFree")"));
  CHECK_FALSE(t.report().lines);

  const Report twice = merge_reports({t.lined(), t.lined()});
  CHECK(twice.lines.value_or(lines).at(0).hidden_waits.at(0).count == 4);
  t.switch_off_gpu_times();
  CHECK(has(terminal_report(t.lined(), false, {.shows_lines = true}), " unknown "));
}

TEST_CASE("a long blocking copy is one wait") {
  LinedProgram t;
  t.block(5, Op::copy, 30, trace::flag::blocking);
  t.calls.back().end = t.now = t.calls.back().begin + 30'000'001;
  t.activities.back().is_pageable = true;
  CHECK(t.lines().at(0).hidden_waits.size() == 1);
}

TEST_CASE("what libraries do on their own, or at exit, is the last row") {
  LinedProgram t;
  t.frames[1] = {native("worker")};
  t.frames[2] = {native("destroy_plans", "/usr/lib/libcufft.so")};
  for (const trace::Id site : {1U, 2U, 3U}) t.launch(site, 1);
  const std::vector<LineUse> lines = t.lines();
  REQUIRE(lines.size() == 2);
  CHECK(lines[1].location.label() == "outside your code");
  CHECK(lines[1].launches == 2);
}

TEST_CASE("a hidden wait is named in the program's own words") {
  const auto name_of = [](std::vector<Location> frames, Blocking how = Blocking::wait) {
    frames.push_back(in_script);
    const WaitCause cause = cause_of_wait(Stack([&] { return frames; }), how);
    return cause.name + (cause.within.empty() ? "" : " in " + cause.within);
  };
  const Location item = native("torch::autograd::THPVariable_item(_object*, _object*)");
  CHECK(name_of({item}) == ".item()");
  CHECK(name_of({native("THPVariable_cpu")}, Blocking::copy) == ".cpu()");
  CHECK(name_of({native("THPVariable_is_nonzero")}) == "bool(tensor)");
  CHECK(name_of({native("nonzero_cuda"), native("THPVariable_getitem")}) == "tensor[mask]");
  CHECK(name_of({item, python("/env/site-packages/torch/_tensor.py", 1, "__format__"),
                 python("/env/site-packages/torch/_tensor_str.py", 2)}) == "print(tensor)");
  CHECK(name_of({item, python("/env/site-packages/models/lib/decode.py", 9)}) ==
        ".item() in lib/decode.py:9");
  CHECK(name_of({python("/env/site-packages/torch/cuda/__init__.py", 1, "synchronize")}).empty());
  CHECK(name_of({}).empty());
  const auto in_torch = [](const char* function) {
    return python("/env/site-packages/torch/module.py", 1, function);
  };
  CHECK(name_of({in_torch("_prepare"), in_torch("forward"), in_torch("_call_impl")}) ==
        "a wait in forward()");
  CHECK(name_of({in_torch("barrier"), in_torch("wrapper")}).empty());
  CHECK(name_of({in_torch("synchronize"), in_torch("__enter__")}) == "a wait in __enter__()");
}

TEST_CASE("a backward pass goes to the line that started it") {
  LinedProgram t;
  t.frames[1] = {native("add"), in_script};
  t.frames[2] = {python("/env/site-packages/torch/autograd/__init__.py", 1),
                 python(in_script.file, 20)};
  t.frames[3] = {native("torch::autograd::Engine::thread_main()")};
  t.frames[4] = {native("copy"), python("/env/site-packages/torch/distributed/hooks.py", 1)};
  const auto backward = [&](double ms) {
    t.thread = 2;
    t.launch(3, ms - 2);
    t.launch(4, 1);
    t.launch(3, 1);
    t.thread = 1;
  };
  t.launch(1, 1);
  backward(5);
  t.launch(2, 1);
  backward(10);
  CHECK(t.lines().back().location.label() == "a backward pass");

  t.script = {{7, "y = f(x)"}, {8, "# y.backward()"}, {9, "y.backward(g)"}};
  const std::vector<LineUse> lines = t.lines();
  REQUIRE(lines.size() == 3);
  CHECK(lines[1].source == "y.backward(g)");
  CHECK(lines[1].gpu_time == 5'000'000);
  CHECK(lines[2].location.line == 20);
  CHECK(lines[2].gpu_time == 11'000'000);
}

TEST_CASE("the table of lines keeps the longest, in the order of the source") {
  LinedProgram t;
  for (trace::Id line = 1; line <= 40; ++line) t.launch(line, line % 4 == 0 ? line : 0.01);
  t.wait_all();
  const std::string text = terminal_report(t.lined(), false, {.shows_lines = true});
  CHECK(text.find("a.cu:8 ") < text.find("a.cu:40 "));
  CHECK_FALSE(has(text, "a.cu:39 "));
  CHECK(has(text, "and 30 shorter lines"));
  CHECK(has(terminal_report(t.lined(), false, {.is_verbose = true, .shows_lines = true}),
            "a.cu:39 "));
}

}  // namespace
}  // namespace gputrace::test
