#include "launcher/support/index_list.h"

#include <random>

#include "tests/support/catch.h"

namespace gputrace {
namespace {

static_assert(std::ranges::random_access_range<const IndexList>);

TEST_CASE("an index list gives back what was put in, in any order") {
  std::mt19937 random(2);
  IndexList list;
  std::vector<std::uint32_t> plain;
  CHECK(list.begin() == list.end());
  for (int stride = 0; stride < 500; ++stride) {
    auto index = static_cast<std::uint32_t>(random());
    const auto step = static_cast<std::uint32_t>(random() % 5) - 2;
    for (auto count = random() % 6; count-- > 0; index += step) {
      list.push_back(index);
      plain.push_back(index);
    }
  }
  CHECK(std::ranges::equal(list, plain));
  CHECK(std::ranges::equal(list | std::views::reverse, plain | std::views::reverse));
}

TEST_CASE("the launches of a nested loop take a stride for each outer pass") {
  IndexList list;
  for (std::uint32_t token = 0; token < 10; ++token) {
    for (std::uint32_t layer = 0; layer < 12; ++layer) list.push_back(551 * token + 40 * layer);
  }
  CHECK(list.stride_count() == 10);
  CHECK(*std::ranges::lower_bound(list, 1000U) == 1102);
}

TEST_CASE("indices are sorted by their keys, and equal keys keep their order") {
  const std::array keys{0, 7, 3, 7, 3, 1};
  CHECK(std::ranges::equal(IndexList::sorted(1, 6, [&](std::uint32_t i) { return keys.at(i); }),
                           std::array{5U, 2U, 4U, 1U, 3U}));
  CHECK(IndexList::sorted(5, 100'000, [](std::uint32_t i) { return i / 10; }).stride_count() == 1);
}

}  // namespace
}  // namespace gputrace
