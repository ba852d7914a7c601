// A call stack. Its frames get their names when they are first looked at, since most never are.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "launcher/symbols/frames.h"

namespace gputrace {

class Stack {
 public:
  /// Gives the frames, innermost first, with mangled names and no flags but `is_python`.
  using Resolver = std::function<std::vector<Location>()>;

  explicit Stack(Resolver resolver) : resolver_(std::move(resolver)) {}
  /// Takes the outer frames of another stack.
  explicit Stack(Frames frames);

  /// Makes the files that match these globs the user's. They must outlive the stack.
  void set_user_code(std::span<const std::string> globs) const;

  /// Innermost first, with inlined calls as frames of their own. Never empty.
  [[nodiscard]] Frames frames() const;
  /// This stack's frame at the depth of `frame`, and that frame's callers.
  [[nodiscard]] Frames frames_from(const StackFrame& frame) const;
  /// The frames that frames_from leaves out: those further in than `frame`.
  [[nodiscard]] Frames frames_under(const StackFrame& frame) const;

  /// What the resolver gives. A saved trace holds these, so that they can be classified afresh.
  [[nodiscard]] std::vector<Location> raw_frames() const { return resolver_(); }

  /// The innermost frame of the user's code or, if there is none, the runtime's caller.
  [[nodiscard]] const StackFrame& site() const;

  /// A hash of the lines that it passes through.
  [[nodiscard]] std::uint64_t key() const;

 private:
  Resolver resolver_;
  mutable std::vector<std::uint32_t> frames_;
  mutable std::uint64_t key_ = 0;
  mutable std::span<const std::string> user_code_;
};

/// A process's stacks.
struct Stacks {
  std::unordered_map<std::uint32_t, const Stack*> by_id;

  /// A stack whose record was lost has one unknown frame.
  [[nodiscard]] const Stack* at(std::uint32_t id) const;
};

struct SitePair {
  const StackFrame* start;
  const StackFrame* stop;
  /// Whether both lie in one function of the user's code.
  bool share_function;
};

/// Where two stacks diverge: their lines in the deepest user function that they share. So a helper
/// such as `GpuTimer::elapsed()` is located at its callers. For two callbacks that a library calls
/// from different places, it gives the callbacks' own lines.
SitePair where_they_part(const Stack& start, const Stack& stop);

/// Their lines in the deepest function that they share, whoever's it is. Null if there is none.
std::pair<const StackFrame*, const StackFrame*> deepest_shared_frames(const Stack& start,
                                                                      const Stack& stop);

/// The name by which the interposer knows the stack in a later run.
std::uint64_t fingerprint_of(const Stack& stack);

}  // namespace gputrace
