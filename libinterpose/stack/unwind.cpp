#include "libinterpose/stack/unwind.h"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "libinterpose/loader/modules.h"

namespace gputrace::interpose {
namespace {

struct Walk {
  const std::uintptr_t* first_base;
  std::span<NativeFrame> frames;
  std::size_t count = 0;
};

_Unwind_Reason_Code visit(_Unwind_Context* context, void* argument) {
  Walk& walk = *static_cast<Walk*>(argument);
  int interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  // The frame address here is the callee's, which is this function's stack pointer.
  const auto* const base = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context)) - 1;
  if (walk.count == 0 && base != walk.first_base) return _URC_NO_REASON;
  if (address == 0 || interrupted != 0 || (machine::call_pushes_return_address && *base != address))
    return _URC_END_OF_STACK;
  // On AArch64, libffi has a frame of no size, whose record lies in its caller's.
  if (walk.count > 0 && base < walk.frames[walk.count - 1].base) return _URC_END_OF_STACK;
  walk.frames[walk.count++] = {
      {address, base, _Unwind_GetGR(context, machine::frame_pointer_register)},
      _Unwind_GetRegionStart(context)};
  return walk.count == walk.frames.size() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/// The start of `.eh_frame_hdr` as all linkers write it. Its rows follow, sorted.
struct FrameTable {
  static constexpr std::array<std::uint8_t, 4> usual_encoding{1, 0x1b, 0x03, 0x3b};
  /// Both are offsets from the table.
  struct Row {
    std::int32_t function;
    std::int32_t description;
  };

  std::array<std::uint8_t, 4> encoding;
  std::int32_t to_descriptions;
  std::uint32_t count;
};

/// In an FDE, the code's length follows its address. Both take 4 bytes, or 8 in the large code
/// model, where the second word is just the address's sign extension.
std::uint32_t length_of_code(const char* description) {
  std::array<std::uint32_t, 3> words{};
  std::memcpy(words.data(), description + 8, sizeof words);
  return words[1] == 0 || words[1] == UINT32_MAX ? words[2] : words[1];
}

}  // namespace

std::span<NativeFrame> unwind(const CallSite& first, std::span<NativeFrame> frames) {
  Walk walk{first.base, frames};
  _Unwind_Backtrace(visit, &walk);
  return frames.first(walk.count);
}

// The private copy of the unwinder asks this for a frame's description. libgcc's own would take the
// loader's lock, unless it was built for a new glibc.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)
extern "C" [[gnu::visibility("hidden")]] const void* _Unwind_Find_FDE(
    const char* address, std::array<const char*, 3>* bases) {
  const auto* const table = static_cast<const FrameTable*>(
      find_module(reinterpret_cast<std::uintptr_t>(address)).frame_table);
  if (table == nullptr || table->encoding != FrameTable::usual_encoding) return nullptr;
  const auto* const origin = reinterpret_cast<const char*>(table);
  const std::span rows(reinterpret_cast<const FrameTable::Row*>(table + 1), table->count);
  const auto next =
      std::ranges::upper_bound(rows, address - origin, {}, &FrameTable::Row::function);
  if (next == rows.begin()) return nullptr;
  const char* const function = origin + next[-1].function;
  const char* const description = origin + next[-1].description;
  *bases = {nullptr, nullptr, function};
  return address < function + length_of_code(description) ? description : nullptr;
}

}  // namespace gputrace::interpose
