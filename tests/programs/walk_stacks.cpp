// Walks stacks of random frames of every shape, and compares each walk with the unwinder's.
#include <alloca.h>
#include <unwind.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "libinterpose/stack/walker.h"

namespace {

using gputrace::interpose::NativeFrame;
using gputrace::interpose::Walker;

Walker walker;
std::minstd_rand dice;
long unwinds = 0;
long slow_walks = 0;
long wrong_walks = 0;

[[gnu::noinline]] void compare() {
  const long before = unwinds;
  const auto walked = walker.walk(GPUTRACE_CALL_SITE(), {});
  slow_walks += unwinds - before;
  static std::array<NativeFrame, gputrace::interpose::deepest_stack> buffer;
  const auto is_same = [](const Walker::Frame& fast, const NativeFrame& exact) {
    return fast.address == exact.address && fast.function == exact.function;
  };
  if (walked.empty() || !std::ranges::equal(walked, unwind(GPUTRACE_CALL_SITE(), buffer), is_same))
    ++wrong_walks;
}

void descend(int depth);

void keep(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

void large(int depth) {
  std::array<char, 3000> scratch;  // NOLINT(*-member-init): what earlier frames left stays in it
  descend(depth);
  keep(&scratch);
}

void growing(int depth) {
  keep(alloca(dice() % 200 + 1));
  descend(depth);
}

void aligned(int depth) {
  alignas(64) const char scratch = 0;
  descend(depth);
  keep(&scratch);
}

void aligned_and_growing(int depth) {
  alignas(64) const char scratch = 0;
  keep(alloca(dice() % 100 + 1));
  descend(depth);
  keep(&scratch);
}

/// It keeps values in all the registers that a callee saves, rbp among them. Some are equal.
void crowded(int depth) {
  const auto [a, b, c, d, e, f] =
      std::array{dice() % 2, dice() % 2, dice() % 2, dice() % 2, dice() % 2, dice() % 2};
  descend(depth);
  asm volatile("" : : "r"(a), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f));
}

void through_libc(int depth) {
  std::array<int, 2> pair{depth, depth};
  std::qsort(pair.data(), pair.size(), sizeof depth, [](const void* one, const void*) {
    descend(*static_cast<const int*>(one));
    return 0;
  });
}

[[gnu::noinline]] void descend(int depth) {
  constexpr std::array shapes{large, growing, aligned, aligned_and_growing, crowded, through_libc};
  if (depth == 0) {
    compare();
  } else {
    shapes[dice() % shapes.size()](depth - 1);
  }
  keep(nullptr);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage):
// the linker's names
extern "C" _Unwind_Reason_Code __real__Unwind_Backtrace(_Unwind_Trace_Fn visit, void* argument);
extern "C" _Unwind_Reason_Code __wrap__Unwind_Backtrace(_Unwind_Trace_Fn visit, void* argument) {
  ++unwinds;
  return __real__Unwind_Backtrace(visit, argument);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)

int main() {
  for (int i = 0; i < 10'000; ++i) descend(static_cast<int>(dice() % 70));
  std::printf("wrong %ld\nslow %ld\n", wrong_walks, slow_walks);
}
