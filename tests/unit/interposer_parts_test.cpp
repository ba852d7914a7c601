// The small parts on the path of every launch.
#include <mutex>
#include <set>
#include <thread>

#include "libinterpose/brief_lock.h"
#include "libinterpose/stack/key_table.h"
#include "libinterpose/values/conversions.h"
#include "tests/support/catch.h"

namespace gputrace::interpose {
namespace {

TEST_CASE("a brief lock keeps other threads out, even if its holder is held up") {
  constexpr int thread_count = 4;
  constexpr int turns = 2000;
  BriefLock lock;
  int count = 0;
  const auto take_turns = [&] {
    for (int turn = 0; turn < turns; ++turn) {
      const std::scoped_lock held(lock);
      const int before = count;
      if (turn % 200 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
      count = before + 1;
    }
  };
  std::array<std::thread, thread_count> threads;
  for (std::thread& thread : threads) thread = std::thread(take_turns);
  for (std::thread& thread : threads) thread.join();
  CHECK(count == thread_count * turns);
}

TEST_CASE("a loop table finds its values while it grows, and when their order changes") {
  constexpr int count = 5003;
  const auto key_of = [](int i) { return mix(0, static_cast<std::uint64_t>(i) + 1); };
  LoopTable<int> table;
  for (int i = 0; i < count; ++i) {
    REQUIRE(table.find(key_of(i)) == nullptr);
    table.insert(key_of(i), i);
    REQUIRE(*table.find(key_of(i / 2)) == i / 2);
  }
  for (const int step : {1, 1, 7}) {
    for (int i = 0; i < count; ++i)
      REQUIRE(*table.find(key_of(i * step % count)) == i * step % count);
  }
}

TEST_CASE("stacks that differ only in the order of their frames have different keys") {
  constexpr unsigned depth = 16;
  std::set<std::uint64_t> keys;
  for (unsigned path = 0; path < 1U << depth; ++path) {
    std::uint64_t key = 0;
    for (unsigned level = 0; level < depth; ++level)
      key = append_mixed(key, (path >> level & 1U) != 0 ? 0x55551010 : 0x55551000);
    keys.insert(key);
  }
  CHECK(keys.size() == 1U << depth);
}

TEST_CASE("a set of letters holds no other byte") {
  constexpr const char* members = " #0Ffz";
  constexpr values::Letters letters(members);
  for (int byte = 0; byte < 256; ++byte) {
    const auto letter = static_cast<char>(byte);
    CHECK(letters.has(letter) ==
          (std::string_view(members).find(letter) != std::string_view::npos));
  }
}

}  // namespace
}  // namespace gputrace::interpose
