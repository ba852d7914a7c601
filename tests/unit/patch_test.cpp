// Where a patch puts its waits. In the sources here, a comment marks the lines that the stacks
// have.
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>

#include "launcher/patch/patch.h"
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

namespace fs = std::filesystem;
using Call = WaitPlace::Call;

struct Case {
  std::string file;
  std::string source;
  /// The lines of the read's frames, from the innermost, and that of the work.
  std::vector<int> read;
  int work = 0;
  Framework framework = Framework::cuda_runtime;
  Call call = Call::stop;
  /// The function of the frame within the first of `read`, and that of the work's.
  std::string inner = "now";
  std::string work_function = "f";
  std::string header;
};

/// The source, and the header if there is one, once `patch` has applied the diff. Or else the
/// reason.
std::string patched(const Case& given) {
  const Shell shell;
  std::ofstream(shell.file(given.file), std::ios::binary) << given.source;
  std::ofstream(shell.file("timing.h"), std::ios::binary) << given.header;
  const auto frame = [&](int line, const std::string& function) {
    return Location{.file = shell.file(given.file).string(),
                    .line = line,
                    .function = function,
                    .is_python = given.file.ends_with(".py"),
                    .role = Role::user};
  };
  WaitPlace place{
      .call = given.call, .frames = {{.function = given.inner}}, .framework = given.framework};
  for (const int line : given.read) place.frames.push_back(frame(line, "helper"));
  if (given.work > 0)
    place.work = {place.timed_call.emplace(frame(given.work, given.work_function))};
  place.is_one_line = given.inner == "timeit";
  std::vector<Finding> findings(1, {.severity = Severity::error, .waits = {place}});
  const fs::path before = fs::current_path();
  fs::current_path(shell.file(""));
  const std::string diff = make_patch(findings);
  fs::current_path(before);
  if (diff.empty()) return findings[0].no_edit_because;
  std::ofstream(shell.file("p"), std::ios::binary) << diff;
  CHECK(shell.run("git apply --check p && patch -s -p1 --fuzz=0 <p").status == 0);
  return boost::replace_all_copy(
      read_file(shell.file(given.file)) + read_file(shell.file("timing.h")),
      "cudaDeviceSynchronize()", "WAIT");
}

constexpr const char* unsafe = "no edit of that code is sure to be safe";
constexpr Framework torch = Framework::pytorch;
constexpr Framework jax = Framework::jax;

TEST_CASE("a wait goes before the statement that reads the clock, in the file's own style") {
  CHECK(
      patched(
          {"a.cu", "void f() {\r\n\tk<<<1, 1>>>();\r\n\tprint(\r\n\t  now() - t);\r\n}", {4}, 2}) ==
      "void f() {\r\n\tk<<<1, 1>>>();\r\n\tWAIT;\r\n\tprint(\r\n\t  now() - t);\r\n}");
  CHECK(patched({"a.cu", "void f() { a = now(); k<<<1, 1>>>(); b = now(); }", {1}, 1}) ==
        "void f() { a = now(); k<<<1, 1>>>(); WAIT; b = now(); }");
  CHECK(patched({"a \"b\".c",
                 "#include <cuda.h>\nvoid f() {\n  k();\n  b = now();\n}\n",
                 {4},
                 3,
                 Framework::cuda_driver}) ==
        "#include <cuda.h>\nvoid f() {\n  k();\n  cuCtxSynchronize();\n  b = now();\n}\n");
}

TEST_CASE("a wait under a head without braces gets them") {
  CHECK(
      patched({"a.cu", "void f() {\n  k();\n  if (x)\n    b = now();\n  else y();\n}\n", {4}, 2}) ==
      "void f() {\n  k();\n  if (x)\n    { WAIT; b = now(); }\n  else y();\n}\n");
  CHECK(patched({"a.cu", "void f() {\n  k();\n#pragma omp single\n  b = now();\n}\n", {4}, 2}) ==
        "void f() {\n  k();\n#pragma omp single\n  { WAIT; b = now(); }\n}\n");
}

TEST_CASE("a wait goes inside the lambda or the destructor that reads the clock") {
  CHECK(patched({"a.cu",
                 "void f() {\n  auto stop = [&] { return now() - t; };\n  use((k(), stop()));\n}\n",
                 {2, 3},
                 3}) ==
        "void f() {\n  auto stop = [&] { WAIT; return now() - t; };\n  use((k(), stop()));\n}\n");
  CHECK(patched({"a.cu",
                 "struct S {\n  ~S() { log(now()); }\n};\nvoid f() {\n  S s;\n  k();\n}\n",
                 {2, 7},
                 6}) ==
        "struct S {\n  ~S() { WAIT; log(now()); }\n};\nvoid f() {\n  S s;\n  k();\n}\n");
}

TEST_CASE("a wait goes inside a timing macro") {
  const std::string use = "#include \"timing.h\"\nvoid f() {\n  if (x) TIME(k<<<1, 1>>>());\n}\n";
  CHECK(
      patched({.file = "a.cu",
               .source = use,
               .read = {3},
               .work = 3,
               .header = "#define TIME(...) do { \\\n  auto a = now(); /* go */ \\\n  __VA_ARGS__; "
                         "\\\n  puts(#__VA_ARGS__, now() - a); \\\n} while (0)\n"}) ==
      use +
          "#define TIME(...) do { \\\n  auto a = now(); /* go */ \\\n  __VA_ARGS__; \\\n  WAIT; "
          "\\\n  puts(#__VA_ARGS__, now() - a); \\\n} while (0)\n");
  CHECK(patched({"a.cu",
                 "#define TOC(x) log(x, now())\nvoid f() {\n  k();\n  if (x) TOC(1);\n}\n",
                 {4},
                 3}) ==
        "#define TOC(x) log(x, now())\nvoid f() {\n  k();\n  if (x) { WAIT; TOC(1); }\n}\n");
}

TEST_CASE("a wait goes after the work if the clock is read in a loop's head") {
  CHECK(patched({"a.cu", "void f() {\n  for (auto _ : state)\n    k<<<1, 1>>>();\n}\n", {2}, 3}) ==
        "void f() {\n  for (auto _ : state)\n    { k<<<1, 1>>>(); WAIT; }\n}\n");
  CHECK(patched({"a.cu",
                 "void f() {\n  while (now() < end) {\n    for (;;) k(); // go\n  }\n}\n",
                 {2},
                 3}) ==
        "void f() {\n  while (now() < end) {\n    for (;;) k(); // go\n    WAIT;\n  }\n}\n");
}

TEST_CASE("an early event read gets a wait for its stop event") {
  CHECK(patched({"a.cu",
                 "void f() {\n  CHECK(cudaEventElapsedTime(&ms, t.a, t.b[i]));\n}\n",
                 {2},
                 0,
                 Framework::cuda_runtime,
                 Call::event_read}) ==
        "void f() {\n  cudaEventSynchronize(t.b[i]);\n  CHECK(cudaEventElapsedTime(&ms, t.a, "
        "t.b[i]));\n}\n");
  CHECK(patched(
            {"a.py", "import torch\nms = a.elapsed_time(b)\n", {2}, 0, torch, Call::event_read}) ==
        "import torch\nb.synchronize()\nms = a.elapsed_time(b)\n");
  CHECK(patched({"a.py",
                 "import torch\nms = [a.elapsed_time(b) for a, b in all]\n",
                 {2},
                 0,
                 torch,
                 Call::event_read}) ==
        "import torch\ntorch.cuda.synchronize()\nms = [a.elapsed_time(b) for a, b in all]\n");
}

TEST_CASE("a start gets its wait before the first read on its line") {
  CHECK(patched({"a.cu",
                 "void f() {\n  warm();\n  a = now(); k(); b = now();\n}\n",
                 {3},
                 2,
                 Framework::cuda_runtime,
                 Call::start}) ==
        "void f() {\n  warm();\n  WAIT;\n  a = now(); k(); b = now();\n}\n");
}

TEST_CASE("Python's wait uses the name that the file has for its framework") {
  const std::string timer = "def f():\n    run()\n    t = time.time()\n";
  const auto with = [](const std::string& wait) {
    return "def f():\n    run()\n" + wait + "    t = time.time()\n";
  };
  CHECK(patched({"a.py", "import cupy as cp\n" + timer, {4}, 3, Framework::cupy}) ==
        "import cupy as cp\n" + with("    cp.cuda.Device().synchronize()\n"));
  CHECK(patched({"a.py", "from numba import cuda\n" + timer, {4}, 3, Framework::numba}) ==
        "from numba import cuda\n" + with("    cuda.synchronize()\n"));
  CHECK(patched({"a.py", "import torch.nn as nn\n" + timer, {4}, 3, torch}) ==
        "import torch.nn as nn\n" + with("    import torch\n    torch.cuda.synchronize()\n"));
  CHECK(patched({"a.py", "import torch.nn\nif x: run(); t = time.time()", {2}, 2, torch}) ==
        "import torch.nn\nif x: run(); torch.cuda.synchronize(); t = time.time()");
}

TEST_CASE("a with block gets its wait in its manager, or else at its end") {
  const std::string block = "with timed():\n    for i in r:\n        run()  # go\n";
  CHECK(patched({"a.py",
                 "import torch\ndef timed():\n    yield\n    print(time.time())\n" + block,
                 {4, 5},
                 7,
                 torch}) ==
        "import torch\ndef timed():\n    yield\n    torch.cuda.synchronize()\n    "
        "print(time.time())\n" +
            block);
  CHECK(
      patched(
          {"a.py", "import torch\n" + block + "done()\n", {2}, 4, torch, Call::stop, "__exit__"}) ==
      "import torch\n" + block + "    torch.cuda.synchronize()\ndone()\n");
}

TEST_CASE("code that a harness calls gets its wait before it returns") {
  CHECK(patched({"a.py",
                 "import torch\ndef f(result):\n    return run(result)\ntimeit(f)\n",
                 {4},
                 3,
                 torch,
                 Call::stop,
                 "timeit"}) ==
        "import torch\ndef f(result):\n    timed_result = run(result)\n    "
        "torch.cuda.synchronize()\n    return timed_result\ntimeit(f)\n");
  CHECK(patched({"a.py",
                 "import torch\ntimeit(lambda: a @ b, number=3)\n",
                 {2},
                 2,
                 torch,
                 Call::stop,
                 "timeit",
                 "<lambda>"}) ==
        "import torch\ntimeit(lambda: (a @ b, torch.cuda.synchronize())[0], number=3)\n");
}

TEST_CASE("JAX waits for the timed call's result") {
  CHECK(patched({"a.py",
                 "import jax\nfor i in r:\n    a, b = step(a)\nt = time.time()\n",
                 {4},
                 3,
                 jax}) ==
        "import jax\nfor i in r:\n    a, b = step(a)\njax.block_until_ready((a, b))\nt = "
        "time.time()\n");
  CHECK(
      patched({"a.py", "import jax.numpy as jnp\njnp.dot(a, b)\nt = time.time()\n", {3}, 2, jax}) ==
      "import jax.numpy as jnp\nimport jax\njax.block_until_ready(jnp.dot(a, b))\nt = "
      "time.time()\n");
}

TEST_CASE("where no edit is safe, none is made") {
  CHECK(patched({"a.cu", "void f() {\n  print(run(), now());\n}\n", {2}, 2}) == unsafe);
  CHECK(patched({"a.py", "import torch\nprint(run(), time.time())\n", {2}, 2, torch}) == unsafe);
  CHECK(patched({"a.py", "import torch; print(run(), time.time())\n", {1}, 1, torch}) == unsafe);
  CHECK(patched({"a.cpp", "void f() {\n  run();\n  b = now();\n}\n", {3}, 2}) == unsafe);
  CHECK(patched({"a.py", "run()\nt = time.time()\n", {2}, 1}) == unsafe);
  CHECK(patched({"a.cu", "void f() {\n  k();\n  EACH(i) b = now();\n}\n", {3}}) == unsafe);
  CHECK(has(patched({"../" + std::string("absent/a.cu"), "", {1}}),
            "not below the working directory"));
}

TEST_CASE("no wait goes where some build would not compile it") {
  // The read is on the last line that has `now()`.
  const std::string body =
      GENERATE("auto b =\n#ifdef A\n  a;\n#else\n  now();\n#endif\n",
               "#if A\n  if (x)\n#endif\n  b = now();\n",
               "#if A\n  if (x) // why\n#elif B\n  y();\n#endif\n\n  b = now();\n",
               "if (x)\n#ifdef A\n  y();\n#else\n  b = now();\n#endif\n",
               "#ifdef _OPENMP\n#pragma omp single\n#endif\n  b = now();\n",
               "#pragma omp atomic\n  total += now();\n",
               "auto g = [] __host__ __device__() {\n  return now();\n};\n");
  CAPTURE(body);
  const auto line = std::ranges::count(body.substr(0, body.rfind("now()")), '\n');
  CHECK(patched({"a.cu", "void f() {\n  k();\n" + body + "}\n", {3 + static_cast<int>(line)}}) ==
        unsafe);
}

TEST_CASE("a wait goes into a conditional that holds whole statements") {
  CHECK(has(
      patched(
          {"a.cu", "void f() {\n  k();\n#if A\n  y();\n#else\n  b = now();\n#endif\n}\n", {6}, 2}),
      "#else\n  WAIT;\n  b = now();\n"));
}

TEST_CASE("a wait is called only if every build declares it") {
  const std::string timer = "void f() {\n  k();\n  b = now();\n}\n";
  CHECK(patched({"a.cpp", "#include <cuda.h>\n" + timer, {4}, 3}) == unsafe);
  CHECK(has(patched({"a.cpp", "#ifdef GPU\n#include <cuda_runtime.h>\n#endif\n" + timer, {6}, 5}),
            "  k();\n#ifdef CUDART_VERSION\n  WAIT;\n#endif\n  b = now();\n"));
  CHECK(has(patched({"a.h",
                     "#ifndef A_H\n#define A_H\n#include <cuda_runtime.h>\n" + timer + "#endif\n",
                     {6},
                     5}),
            "WAIT;"));
  CHECK(has(patched({"a.cu", timer, {3}, 2, Framework::cuda_driver}), "WAIT;"));
}

TEST_CASE("a wait evaluates nothing that the program would not have") {
  for (const char* read : {"if (p && cudaEventElapsedTime(&ms, a, p->b)) y();",
                           "cudaEventElapsedTime(&ms, a, pop());"}) {
    CHECK(has(patched({"a.cu",
                       fmt::format("void f() {{\n  {}\n}}\n", read),
                       {2},
                       0,
                       Framework::cuda_runtime,
                       Call::event_read}),
              "{\n  WAIT;\n"));
  }
  CHECK(has(patched({"a.py",
                     "import torch\nms = a.elapsed_time(b) if b else 0\n",
                     {2},
                     0,
                     torch,
                     Call::event_read}),
            "\ntorch.cuda.synchronize()\n"));
  CHECK(has(patched({"a.py",
                     "import torch\nrun(torch.cuda.is_available())\nt = time.time()\n",
                     {3},
                     2,
                     torch}),
            "\ntorch.cuda.is_available() and torch.cuda.synchronize()\n"));
}

TEST_CASE("code that timeit is given as a string, or as a library's function, gets its wait") {
  const auto [framework, before, after] = GENERATE(table<Framework, std::string, std::string>({
      {jax, "timeit.timeit('y = f(x)', number=3)",
       R"(timeit.timeit('y = __import__("jax").block_until_ready(f(x))', number=3))"},
      {torch, R"(code = "a @ b"; timeit.repeat(stmt=code))",
       R"py(code = "a @ b; __import__('torch').cuda.synchronize()"; timeit.repeat(stmt=code))py"},
      {jax, "timeit.Timer(partial(f, x)).timeit(3)",
       "timeit.Timer(lambda timed=partial(f, x): jax.block_until_ready(timed())).timeit(3)"},
      {jax, "g = jax.jit(f); timeit(g)",
       "g = jax.jit(f); timeit(lambda timed=g: jax.block_until_ready(timed()))"},
      {jax, "timeit.timeit('for i in r: f(x)')", unsafe},
      {jax, "timeit.timeit(code)", unsafe},
  }));
  CHECK(patched({"a.py", "import jax\n" + before, {2}, 0, framework, Call::stop, "timeit"})
            .ends_with(after));
}

TEST_CASE("an OpenCL wait names the queue that the work went to, if that is sure") {
  const auto [work, expected] = GENERATE(table<std::string, std::string>({
      {"for (;;) check(clEnqueueTask(s.queue, k, 0));", "clFinish(s.queue);\n  t = now();"},
      {"queue->enqueueTask(k);", "queue->finish();\n  t = now();"},
      {"for (auto q : all) clEnqueueTask(q, k, 0);", "must name its queue"},
      {"{ auto q = get(); clEnqueueTask(q, k, 0); }", "must name its queue"},
      {"clEnqueueTask(all[i], k, 0);", "must name its queue"},
      {"launch(queue, k, 0);", "must name its queue"},
  }));
  CHECK(has(patched({.file = "a.cpp",
                     .source = "void helper() {\n  " + work + "\n  t = now();\n}\n",
                     .read = {3},
                     .work = 2,
                     .framework = Framework::opencl,
                     .work_function = "helper"}),
            expected));
}

}  // namespace
}  // namespace gputrace::test
