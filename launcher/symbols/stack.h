// A call stack. Its frames get their names when they are first looked at, since most never are.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "launcher/symbols/location.h"

namespace gputrace {

class Stack {
 public:
  /// Gives the frames, innermost first, with mangled names and no flags but `is_python`.
  using Resolver = std::function<std::vector<Location>()>;

  explicit Stack(Resolver resolver) : resolver_(std::move(resolver)) {}
  /// Takes some of another stack's frames().
  explicit Stack(std::vector<Location> frames) : frames_(std::move(frames)) {}

  /// Makes the files that match these globs the user's. They must outlive the stack.
  void set_user_code(std::span<const std::string> globs) const;

  /// Innermost first, with inlined calls as frames of their own. Never empty.
  [[nodiscard]] const std::vector<Location>& frames() const;

  /// What the resolver gives. A saved trace holds these, so that they can be classified afresh.
  [[nodiscard]] std::vector<Location> raw_frames() const { return resolver_(); }

  /// The innermost frame of the user's code or, if there is none, the runtime's caller.
  [[nodiscard]] const Location& site() const;

  /// Equal for stacks that pass through the same lines.
  [[nodiscard]] std::uint32_t key() const;

 private:
  Resolver resolver_;
  mutable std::vector<Location> frames_;
  mutable std::uint32_t key_ = 0;
  mutable std::span<const std::string> user_code_;
};

/// A process's stacks.
struct Stacks {
  std::unordered_map<std::uint32_t, const Stack*> by_id;

  /// A stack whose record was lost has one unknown frame.
  [[nodiscard]] const Stack* at(std::uint32_t id) const;
};

struct SitePair {
  const Location* start;
  const Location* stop;
  /// Whether both lie in one function of the user's code.
  bool share_function;
};

/// Where two stacks part: their lines in the deepest function of the user's that they share. So a
/// helper such as `GpuTimer::elapsed()` is located at its callers. Two callbacks that a library
/// calls from different places are located in themselves.
SitePair where_they_part(const Stack& start, const Stack& stop);

/// Their lines in the deepest function that they share, whoever's it is. Null if there is none.
std::pair<const Location*, const Location*> deepest_shared_frames(const Stack& start,
                                                                  const Stack& stop);

/// The name by which the interposer knows the stack in a later run.
std::uint64_t fingerprint_of(const Stack& stack);

}  // namespace gputrace
