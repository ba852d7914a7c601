// What the interposer reads from CPython 3.13 and later, with no such interpreter at hand.

#include <array>
#include <vector>

// NOLINTBEGIN(bugprone-suspicious-include): the interposer is no library to link with
#include "libinterpose/stack/python_layout.cpp"
#include "libinterpose/stack/python_lines.cpp"
// NOLINTEND(bugprone-suspicious-include)
#include "tests/support/catch.h"

namespace gputrace::interpose::python {
namespace {

/// The sections that matter of a free-threaded CPython 3.14.
struct Description {
  using Section = std::vector<std::uint64_t>;

  std::string_view cookie = "xdebugpy";
  Section start{0x30e07f0, 1, 362368, 784, 808};
  Section thread{832, 0, 8, 16, 72, 152, 160, 232, 32};
  Section frame{88, 8, 0, 56, 80, 78, 64, 72};
  Section code{240, 128, 136, 144, 152, 84, 68, 112, 120, 232, 224};

  [[nodiscard]] std::optional<Layout> read() const {
    Section words(1);
    std::memcpy(words.data(), cookie.data(), cookie.size());
    for (const Section& section : {start, thread, frame, code})
      words.insert(words.end(), section.begin(), section.end());
    words.resize(1024);

    struct Member {
      const char* name;
      std::array<std::int64_t, 4> rest;
    };
    const std::array<Member, 5> members{{{"co_name", {0, 136}},
                                         {"co_filename", {0, 128}},
                                         {"co_firstlineno", {0, 84}},
                                         {"co_linetable", {0, 152}}}};
    const std::byte type_of_types{};
    const std::array<Object, 32> type{nullptr, nullptr, nullptr, &type_of_types};
    return described_layout(
        reinterpret_cast<Object>(words.data()),
        {reinterpret_cast<Object>(type.data()), &type_of_types, members.data()});
  }
};

TEST_CASE("an interpreter's description is read, also when its sections have grown") {
  Description description;
  if (GENERATE(false, true)) {
    description.start.insert(description.start.end(), {64, 0, 8, 24});
    description.thread.insert(description.thread.end(), {80, 88, 96});
    description.frame.push_back(76);
  }
  const Layout layout = description.read().value_or(Layout());
  CHECK(layout.thread_frame == 72);
  CHECK(layout.frame_previous == 8);
  CHECK(layout.frame_code == 0);
  CHECK(layout.code_file == 128);
  CHECK(layout.object_type == 24);
}

TEST_CASE("a description that does not hold together is refused") {
  CHECK_FALSE(Description{.cookie = "whatever"}.read());
  CHECK_FALSE(Description{.thread = {64, 0, 8, 16, 72}}.read());
  CHECK_FALSE(Description{.frame = {88, 8, 8, 56, 80, 78}}.read());
  CHECK_FALSE(Description{.code = {240, 136, 128, 144, 152, 84}}.read());
}

TEST_CASE("a line table gives the lines that co_lines() does") {
  // A loop whose body is 71 lines further down, and then a try statement.
  const std::vector<std::uint8_t> table{128, 0,   219, 13, 14,  136, 1,   244, 78, 2,   0,
                                        9,   10,  136, 33, 142, 4,   241, 79,  2,  0,   14,
                                        15,  244, 80,  2,  0,   10,  11,  142, 19, 248, 220,
                                        11,  12,  132, 78, 138, 100, 128, 78,  250};
  std::vector<int> lines;
  for (const int offset : {-2, 0, 2, 12, 36, 38, 42, 66, 68, 102})
    lines.push_back(line_in_table(table, 1, offset));
  CHECK(lines == std::vector{1, 1, 2, 73, 73, 2, 74, -1, 75, -1});
  CHECK(bytes_in_table(table) == 102);
}

}  // namespace
}  // namespace gputrace::interpose::python
