// Follows events from their creation to their release, to find those that a program has lost.
#pragma once

#include <map>

#include "launcher/timeline/builder.h"

namespace gputrace {

/// An event is lost if it was used, is never released, and is not used again once the same call has
/// put a new event in the same variable. A set that is merely kept until exit is not.
class EventLives {
 public:
  void create(const trace::Call& call, const Stack* stack);
  void use(trace::Handle event, Nanos time);
  void retain(trace::Handle event);
  /// Returns whether the event is gone.
  bool release(trace::Handle event);

  [[nodiscard]] std::vector<Leak> leaks(Api api) const;

 private:
  struct Variable {
    const Stack* stack = nullptr;
    Nanos last_creation = 0;
  };
  struct Life {
    const Variable* variable = nullptr;
    int references = 1;
    Nanos last_use = never;
  };

  std::map<std::pair<const Stack*, std::uint16_t>, Variable> variables_;
  std::unordered_map<trace::Handle, Life> lives_;
};

}  // namespace gputrace
