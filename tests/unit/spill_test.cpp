#include "launcher/support/spill.h"

#include <numeric>
#include <span>

#include "launcher/support/scratch_folder.h"
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("a block past the budget lies in a file, and keeps what is written to it") {
  constexpr std::size_t count = std::size_t{20} << 20U;
  const auto is_any_mapped = [] {
    return has(read_file("/proc/self/maps"),
               (std::filesystem::canonical(ScratchFolder::parent()) / "#").string());
  };
  void* const memory = spill::allocate(count * sizeof(std::size_t));
  REQUIRE(memory != nullptr);
  CHECK(is_any_mapped());
  const std::span numbers(static_cast<std::size_t*>(memory), count);
  std::iota(numbers.begin(), numbers.end(), 0);
  CHECK(std::accumulate(numbers.begin(), numbers.end(), std::size_t{0}) == count * (count - 1) / 2);
  CHECK(spill::release(memory));
  CHECK(!is_any_mapped());
  CHECK(!spill::release(memory));
}

TEST_CASE("a small block, and one that no disk could hold, are left to the usual allocator") {
  CHECK(spill::allocate(spill::smallest_block - 1) == nullptr);
  CHECK(spill::allocate(std::size_t{1} << 60U) == nullptr);
}

}  // namespace
}  // namespace gputrace::test
