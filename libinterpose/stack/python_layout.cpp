#include "libinterpose/stack/python_layout.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace gputrace::interpose::python {
namespace {

// _Py_DebugOffsets is a list of sections, one for each structure. A section is the structure's size
// and then offsets in it. Each version adds sections, and offsets at their ends, so a section is
// found by how it starts.
using Words = std::span<const std::uint64_t>;
constexpr std::size_t words_searched = 256;
constexpr std::size_t longest_start = 8;
constexpr std::uint64_t word = sizeof(void*);
constexpr std::uint64_t largest_structure = 1U << 16U;

/// Returns the words from the first section that `starts` accepts, or none.
template <class Starts>
Words find_section(Words words, const Starts& starts) {
  for (; words.size() >= longest_start; words = words.subspan(1)) {
    if (words[0] < largest_structure && starts(words)) return words;
  }
  return {};
}

bool are_pointers_within(std::uint64_t size, Words offsets) {
  return std::ranges::all_of(offsets, [&](std::uint64_t offset) {
    return offset % word == 0 && offset < size && std::ranges::count(offsets, offset) == 1;
  });
}

/// size, prev, next, interp, current_frame
bool starts_thread_state(Words at) {
  return at[1] == 0 && at[2] == word && at[3] == 2 * word &&
         are_pointers_within(at[0], at.subspan(1, 4));
}

/// size, previous, executable, instr_ptr, localsplus, owner. The locals are the last member.
bool starts_frame(Words at) {
  return at[4] + word == at[0] && at[5] < at[4] && are_pointers_within(at[0], at.subspan(1, 4));
}

int offset_of_member(const void* members, std::string_view name) {
  struct Member {
    const char* name;
    int type;
    std::ptrdiff_t offset;
    int flags;
    const char* documentation;
  };
  for (const auto* member = static_cast<const Member*>(members);
       member != nullptr && member->name != nullptr; ++member) {
    if (member->name == name) return static_cast<int>(member->offset);
  }
  return none;
}

}  // namespace

std::optional<Layout> fixed_layout(std::string_view version) {
  constexpr std::array<std::pair<std::string_view, Layout>, 4> layouts{{
      {"3.9.", {24, none, 24, 32, 104, 112, 8, 104, 1}},
      {"3.10.", {24, none, 24, 32, 104, 112, 8, 96, 2}},
      {"3.11.", {56, 8, 48, 32, 112, 120, 8, 56, 0, 184}},
      {"3.12.", {56, 0, 8, 0, 112, 120, 8, 56, 0, 192, 70}},
  }};
  for (const auto& [prefix, layout] : layouts) {
    if (version.starts_with(prefix)) return layout;
  }
  return {};
}

std::optional<Layout> described_layout(Object runtime, const CodeType& code) {
  constexpr std::string_view cookie = "xdebugpy";
  if (std::memcmp(runtime, cookie.data(), cookie.size()) != 0) return {};
  Layout layout{.code_file = offset_of_member(code.members, "co_filename"),
                .code_name = offset_of_member(code.members, "co_name"),
                .code_line_table = offset_of_member(code.members, "co_linetable"),
                .code_first_line = offset_of_member(code.members, "co_firstlineno")};
  // size, filename, name, qualname, linetable, firstlineno
  const auto starts_code = [&](Words at) {
    return std::cmp_equal(at[1], layout.code_file) && std::cmp_equal(at[2], layout.code_name) &&
           std::cmp_equal(at[4], layout.code_line_table) &&
           std::cmp_equal(at[5], layout.code_first_line);
  };
  const Words thread = find_section(
      {reinterpret_cast<const std::uint64_t*>(runtime), words_searched}, starts_thread_state);
  const Words frame = thread.empty() ? thread : find_section(thread.subspan(5), starts_frame);
  if (find_section(frame, starts_code).empty()) return {};
  layout.thread_frame = static_cast<int>(thread[4]);
  layout.frame_previous = static_cast<int>(frame[1]);
  layout.frame_code = static_cast<int>(frame[2]);

  // Free-threaded builds have a longer header.
  for (; layout.object_type < layout.code_first_line; layout.object_type += word) {
    if (field<Object>(code.type, layout.object_type) == code.type_of_types) return layout;
  }
  return {};
}

}  // namespace gputrace::interpose::python
