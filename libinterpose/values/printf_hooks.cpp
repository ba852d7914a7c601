// The printf family, through which iostreams and std::to_string format floats too. Each hook looks
// at a copy of the arguments, and passes them on to the function's va_list form.

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "libinterpose/export.h"
#include "libinterpose/loader/modules.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/recorder.h"
#include "libinterpose/values/conversions.h"

namespace gputrace::interpose::values {
namespace {

/// It stops at a conversion that it does not know, since the next argument's type is then unknown.
[[gnu::noinline]] void record_floats(std::string_view format, std::va_list arguments,
                                     Allowance& allowance) {
  // Reading the format counts too, so that a loop which prints only integers is not slowed.
  allowance.add(-1);
  std::va_list rest;
  va_copy(rest, arguments);
  while (std::optional<Conversion> conversion = next_percent_conversion(format)) {
    if (!conversion->is_one_of("diouxXbBcCsSpnfFeEgGaAm%")) break;
    if (conversion->has_star_width) va_arg(rest, int);
    if (conversion->has_star_precision) conversion->precision = va_arg(rest, int);
    if (conversion->is_one_of("fFeEgGaA")) {
      if (conversion->length == 'L') {
        record_formatted(*conversion, static_cast<double>(va_arg(rest, long double)), allowance);
      } else {
        record_formatted(*conversion, va_arg(rest, double), allowance);
      }
    } else if (!conversion->is_one_of("m%")) {
      // Every integer and pointer takes one word, on both machines.
      va_arg(rest, void*);
    }
  }
  va_end(rest);
}

[[gnu::always_inline]] inline void observe(const char* format, std::va_list arguments) {
  Allowance& allowance = allowance_of(format);
  if (!allowance.is_spent() && format != nullptr && !Recorder::is_inside())
    record_floats(format, arguments, allowance);
}

/// One function of the family, such as fprintf, with its va_list form.
template <class... Leading>
class Printer {
 public:
  constexpr Printer(const char* name, const char* list_name) : real_(name), real_list_(list_name) {}

  /// This is done before the program runs, since a look-up is not safe in a signal handler.
  void find() {
    is_replaced_ = module_at(reinterpret_cast<std::uintptr_t>(real_.get())) !=
                   module_at(reinterpret_cast<std::uintptr_t>(real_list_.get()));
  }

  int print_list(Leading... leading, const char* format, std::va_list list) {
    observe(format, list);
    return real_list_.get()(leading..., format, list);
  }

  /// A library that replaces printf, and not vprintf, must still get the text. Variable arguments
  /// cannot be passed on, so it gets them formatted.
  int print(Leading... leading, const char* format, std::va_list list) {
    if (!is_replaced_) return print_list(leading..., format, list);
    char* text = nullptr;
    if (vasprintf(&text, format, list) < 0) return -1;
    const int result = real_.get()(leading..., "%s", text);
    std::free(text);
    return result;
  }

 private:
  Real<int(Leading..., const char*, ...)> real_;
  Real<int(Leading..., const char*, std::va_list)> real_list_;
  bool is_replaced_ = false;
};

template <class... Leading>
Printer<Leading...> printer_like(void (*)(Leading...));

}  // namespace

#define GPUTRACE_LIST(...) __VA_ARGS__ __VA_OPT__(, )
// `parameters` and `arguments` are those before the format.
// NOLINTBEGIN(bugprone-macro-parentheses,cert-dcl50-cpp)
#define GPUTRACE_PRINTF_HOOKS(name, list_name, parameters, arguments)                          \
  namespace {                                                                                  \
  constinit decltype(printer_like(std::declval<void(*) parameters>())) real##name(#name,       \
                                                                                  #list_name); \
  [[gnu::constructor(101)]] void find##name() { real##name.find(); }                           \
  }                                                                                            \
  GPUTRACE_HOOK int hook##list_name(GPUTRACE_LIST parameters const char* format,               \
                                    std::va_list list) asm(#list_name);                        \
  int hook##list_name(GPUTRACE_LIST parameters const char* format, std::va_list list) {        \
    return real##name.print_list(GPUTRACE_LIST arguments format, list);                        \
  }                                                                                            \
  GPUTRACE_HOOK int hook##name(GPUTRACE_LIST parameters const char* format, ...) asm(#name);   \
  int hook##name(GPUTRACE_LIST parameters const char* format, ...) {                           \
    std::va_list list;                                                                         \
    va_start(list, format);                                                                    \
    const int result = real##name.print(GPUTRACE_LIST arguments format, list);                 \
    va_end(list);                                                                              \
    return result;                                                                             \
  }

GPUTRACE_PRINTF_HOOKS(printf, vprintf, (), ())
GPUTRACE_PRINTF_HOOKS(fprintf, vfprintf, (std::FILE * file), (file))
GPUTRACE_PRINTF_HOOKS(dprintf, vdprintf, (int file), (file))
GPUTRACE_PRINTF_HOOKS(sprintf, vsprintf, (char* text), (text))
GPUTRACE_PRINTF_HOOKS(snprintf, vsnprintf, (char* text, std::size_t size), (text, size))
GPUTRACE_PRINTF_HOOKS(asprintf, vasprintf, (char** text), (text))
GPUTRACE_PRINTF_HOOKS(__printf_chk, __vprintf_chk, (int level), (level))
GPUTRACE_PRINTF_HOOKS(__fprintf_chk, __vfprintf_chk, (std::FILE * file, int level), (file, level))
GPUTRACE_PRINTF_HOOKS(__dprintf_chk, __vdprintf_chk, (int file, int level), (file, level))
GPUTRACE_PRINTF_HOOKS(__sprintf_chk, __vsprintf_chk, (char* text, int level, std::size_t room),
                      (text, level, room))
GPUTRACE_PRINTF_HOOKS(__snprintf_chk, __vsnprintf_chk,
                      (char* text, std::size_t size, int level, std::size_t room),
                      (text, size, level, room))
GPUTRACE_PRINTF_HOOKS(__asprintf_chk, __vasprintf_chk, (char** text, int level), (text, level))
// NOLINTEND(bugprone-macro-parentheses,cert-dcl50-cpp)

}  // namespace gputrace::interpose::values
