#include "launcher/symbols/stack.h"

#include "tests/support/catch.h"

namespace gputrace {
namespace {

Location frame(const std::string& symbol, const std::string& file = "", int line = 0) {
  return {.file = file, .line = line, .function = symbol, .module = "/home/app"};
}

Stack stack_of(const std::vector<Location>& given) {
  return Stack([given] { return given; });
}

TEST_CASE("the runtime, launch stubs and libraries' headers are not the user's code") {
  const Stack stack = stack_of({
      frame(""),
      frame("libcudart_static_0123"),
      frame("__cudaLaunchKernel"),
      frame("_Z22__device_stub__Z4spindd", "/tmp/tmpxft_1_a.cudafe1.stub.c", 13),
      frame("_Z4spind", "/src/a.cu", 3),
      frame("_ZN6thrust4sortEv", "/toolkit/include/cccl/thrust/sort.h", 9),
      frame("_ZNSt6thread3runEv"),
      frame("cudaCheck", "/src/a.cu", 20),
      frame("main", "/src/a.cu", 30),
  });
  CHECK(stack.site().label() == "a.cu:20");
}

TEST_CASE("a function's role in one stack does not carry over to another") {
  const Location kernel = frame("_Z4spind", "/src/a.cu", 3);
  const Location stub = frame("_Z22__device_stub__Z4spindd", "/src/a.cu", 13);
  CHECK(stack_of({stub, kernel}).frames().back().role == Role::system);
  CHECK(stack_of({kernel}).frames().back().role == Role::user);
  CHECK(stack_of({frame("_Z4spind", "/usr/include/a.h", 3)}).frames().back().role == Role::system);
}

TEST_CASE("stacks have one key if they pass through the same lines") {
  const auto key = [](int outer_line, std::uint64_t address, int inner_line = 5) {
    Location inner = frame("helper", "/src/timer.h", inner_line);
    inner.address = address;
    return stack_of({inner, frame("main", "/src/a.cu", outer_line)}).key();
  };
  CHECK(key(10, 100) == key(10, 200));
  CHECK(key(10, 100) != key(11, 100));
  SECTION("and addresses stand in for unknown lines") {
    CHECK(key(10, 100, 0) == key(10, 100, 0));
    CHECK(key(10, 100, 0) != key(10, 200, 0));
    CHECK(key(10, 5, 0) != key(10, 5, 5));
  }
}

TEST_CASE("stacks share their frames, and those of a recursion stay apart") {
  const Location again = frame("descend", "/src/a.cu", 7);
  const Location outer = frame("main", "/src/a.cu", 30);
  const Stack shallow = stack_of({again, outer});
  const Stack deep = stack_of({again, again, outer});
  CHECK(&shallow.frames().back() == &deep.frames().back());
  CHECK(&shallow.site() != &deep.site());
  CHECK(std::ranges::distance(deep.frames_from(deep.site())) == 3);
  CHECK(std::ranges::distance(deep.frames_under(shallow.site())) == 1);
  CHECK(Stack(deep.frames_from(shallow.site())).key() == shallow.key());
}

TEST_CASE("two stacks part in the deepest function that they share") {
  const auto through = [](const char* helper, int line) {
    return stack_of({frame(helper, "/src/timer.h", 5), frame("bench", "/src/a.cu", line),
                     frame("main", "/src/a.cu", 90)});
  };
  const Stack start = through("start", 10);
  CHECK(where_they_part(start, through("elapsed", 12)).stop->line == 12);
  CHECK(where_they_part(start, through("elapsed", 12)).start->line == 10);
  SECTION("also when a macro puts both on one line") {
    CHECK(where_they_part(start, through("elapsed", 10)).stop->line == 10);
  }
  SECTION("and stay where they are on different threads") {
    const Stack other = stack_of({frame("worker", "/src/a.cu", 50)});
    CHECK(where_they_part(start, other).stop->line == 50);
  }
}

}  // namespace
}  // namespace gputrace
