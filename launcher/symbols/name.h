// The name of a file or a function. Equal names share one copy, which lasts as long as the process.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace gputrace {

class Name {
 public:
  Name() = default;
  template <std::convertible_to<std::string_view> Text>
  Name(const Text& text) : text_(intern(text)) {}

  const std::string& operator*() const { return *text_; }
  const std::string* operator->() const { return text_; }
  operator const std::string&() const { return *text_; }

  [[nodiscard]] bool empty() const { return text_ == &none; }
  /// Equal for equal names, and quicker to put in order than their text.
  [[nodiscard]] const void* id() const { return text_; }
  bool operator==(const Name&) const = default;

 private:
  static const std::string* intern(std::string_view text);

  static inline const std::string none;
  const std::string* text_ = &none;
};

}  // namespace gputrace
