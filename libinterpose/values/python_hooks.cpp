// The hooks call nothing that can raise an exception, allocate, or run the program's code.
#include "libinterpose/values/python_hooks.h"

#include <dlfcn.h>

#include <span>
#include <utility>

#include "libinterpose/loader/real.h"
#include "libinterpose/stack/python_layout.h"
#include "libinterpose/values/conversions.h"

namespace gputrace::interpose::values {
namespace {

using python::field;
using python::Method;
using python::Object;
using Binary = Object (*)(Object, Object);

/// Offsets in PyTypeObject, from its name on, and positions in PyNumberMethods.
constexpr int type_to_name = 16;
constexpr int name_to_number_methods = 72;
constexpr int name_to_methods = 208;
constexpr std::size_t remainder_slot = 3;
constexpr std::size_t true_divide_slot = 30;
/// METH_O, METH_FASTCALL, and METH_VARARGS with METH_KEYWORDS.
constexpr int takes_one = 0x08;
constexpr int takes_array = 0x80;
constexpr int takes_tuple_and_keywords = 0x03;

struct Api {
  int object_type;
  Object float_type, int_type, str_type, tuple_type, dict_type;
  int (*is_subtype)(Object, Object);
  double (*float_value)(Object);
  double (*int_value)(Object);
  long (*small_int_value)(Object, int* overflow);
  std::ptrdiff_t (*string_length)(Object);
  char32_t (*character_at)(Object, std::ptrdiff_t);
  std::ptrdiff_t (*tuple_size)(Object);
  Object (*tuple_item)(Object, std::ptrdiff_t);
  int (*next_in_dict)(Object, std::ptrdiff_t* position, Object* key, Object* value);
};

constinit Api api{};
constinit std::atomic<Binary*> divide_slot = nullptr;
constinit Binary real_divide = nullptr;
constinit Binary real_percent = nullptr;
constinit Binary real_format_float = nullptr;
Object (*real_round)(Object, const Object*, std::ptrdiff_t) = nullptr;
Object (*real_format_string)(Object, Object, Object) = nullptr;

bool is_a(Object object, Object type) {
  if (object == nullptr) return false;
  const auto* const own = field<Object>(object, api.object_type);
  return own == type || api.is_subtype(own, type) != 0;
}

/// Only ASCII characters are special in a format string, so each character is cut to one byte.
std::string_view bytes_of(Object string, std::span<char> buffer) {
  const std::ptrdiff_t length = std::min(api.string_length(string), std::ssize(buffer));
  for (std::ptrdiff_t i = 0; i < length; ++i) {
    const char32_t point = api.character_at(string, i);
    buffer[static_cast<std::size_t>(i)] = static_cast<char>(point < 0x80 ? point : point | 0x80U);
  }
  return {buffer.data(), static_cast<std::size_t>(length)};
}

using Buffer = std::array<char, 512>;

Object item_at(Object tuple, std::ptrdiff_t index) {
  return index < api.tuple_size(tuple) ? api.tuple_item(tuple, index) : nullptr;
}

Object item_named(Object dict, std::string_view name) {
  constexpr std::ptrdiff_t most_entries = 64;
  Object key = nullptr;
  Object value = nullptr;
  Buffer buffer;
  for (std::ptrdiff_t position = 0; is_a(dict, api.dict_type) && position < most_entries &&
                                    api.next_in_dict(dict, &position, &key, &value) != 0;) {
    if (is_a(key, api.str_type) && api.string_length(key) == std::ssize(name) &&
        bytes_of(key, buffer) == name)
      return value;
  }
  return nullptr;
}

int small_int_of(Object number) {
  int overflow = 0;
  return is_a(number, api.int_type)
             ? static_cast<int>(std::clamp(api.small_int_value(number, &overflow), -99L, 99L))
             : 0;
}

void record_if_float(const Conversion& conversion, Object object, Allowance& allowance) {
  if (is_a(object, api.float_type))
    record_formatted(conversion, api.float_value(object), allowance);
}

/// Looking at a format string counts against its allowance, even if it formats no float.
[[gnu::noinline]] void record_percent(Object string, Object right, Allowance& allowance) {
  allowance.add(-1);
  if (!is_a(string, api.str_type)) return;
  std::ptrdiff_t taken = 0;
  const auto next_argument = [&] {
    if (is_a(right, api.tuple_type)) return item_at(right, taken++);
    return taken++ == 0 ? right : nullptr;
  };
  Buffer buffer;
  std::string_view format = bytes_of(string, buffer);
  while (std::optional<Conversion> conversion = next_percent_conversion(format)) {
    if (conversion->letter == '%') continue;
    if (conversion->has_star_width) next_argument();
    if (conversion->has_star_precision) conversion->precision = small_int_of(next_argument());
    record_if_float(
        *conversion,
        conversion->name.empty() ? next_argument() : item_named(right, conversion->name),
        allowance);
  }
}

[[gnu::noinline]] void record_braces(Object string, Object arguments, Object keywords,
                                     Allowance& allowance) {
  allowance.add(-1);
  std::ptrdiff_t taken = 0;
  Buffer buffer;
  std::string_view format = bytes_of(string, buffer);
  while (const std::optional<Conversion> conversion = next_brace_conversion(format)) {
    std::string_view rest = conversion->name;
    const bool is_numbered = rest.find_first_of("0123456789") == 0;
    const bool is_next = rest.empty() || rest.find_first_of(".[!") == 0;
    const std::ptrdiff_t index = is_next ? taken++ : take_number(rest);
    // "{0.rate}" and "{0[1]}" would need a look-up that may run the program's code.
    if (is_next || is_numbered) {
      if (rest.empty()) record_if_float(*conversion, item_at(arguments, index), allowance);
    } else {
      record_if_float(*conversion, item_named(keywords, rest), allowance);
    }
  }
}

[[gnu::noinline]] void record_spec(Object number, Object spec, Allowance& allowance) {
  Buffer buffer;
  if (is_a(spec, api.str_type))
    record_if_float(conversion_of_spec(bytes_of(spec, buffer)), number, allowance);
}

Object percent(Object string, Object right) {
  if (Allowance& allowance = allowance_of(string); !allowance.is_spent())
    record_percent(string, right, allowance);
  return real_percent(string, right);
}

Object format_string(Object string, Object arguments, Object keywords) {
  if (Allowance& allowance = allowance_of(string); !allowance.is_spent())
    record_braces(string, arguments, keywords, allowance);
  return real_format_string(string, arguments, keywords);
}

Object format_float(Object number, Object spec) {
  if (Allowance& allowance = allowance_of(spec); !allowance.is_spent())
    record_spec(number, spec, allowance);
  return real_format_float(number, spec);
}

Object round_float(Object number, const Object* arguments, std::ptrdiff_t count) {
  const Object digits = count == 1 ? arguments[0] : nullptr;
  if (Allowance& allowance = allowance_of(digits); !allowance.is_spent())
    record(trace::ValueUse::to_decimals, api.float_value(number), small_int_of(digits), allowance);
  return real_round(number, arguments, count);
}

Object divide(Object dividend, Object divisor) {
  if (division_allowance.is_spent()) {
    Binary own = divide;
    std::atomic_ref(*divide_slot).compare_exchange_strong(own, real_divide);
    return real_divide(dividend, divisor);
  }
  const Object quotient = real_divide(dividend, divisor);
  if (!is_a(quotient, api.float_type)) return quotient;
  // Since the division worked, each operand is a float, or an integer that fits one.
  const auto value_of = [](Object number) {
    return is_a(number, api.float_type) ? api.float_value(number) : api.int_value(number);
  };
  record(trace::ValueUse::divided, value_of(dividend), value_of(divisor), division_allowance);
  return quotient;
}

template <class Pointer>
bool look_up(Pointer& pointer, const char* name) {
  pointer = reinterpret_cast<Pointer>(real_dlsym(RTLD_DEFAULT, name));
  return pointer != nullptr;
}

template <class Value>
Value after_name(Object type, int offset) {
  return field<Value>(type, api.object_type + type_to_name + offset);
}

/// Null unless it takes its arguments in the way that `flags` say.
Method* method_of(Object type, std::string_view name, int flags) {
  auto* method = after_name<Method*>(type, name_to_methods);
  while (method->name != nullptr && method->name != name) ++method;
  return method->name != nullptr && method->flags == flags ? method : nullptr;
}

template <class Function>
void replace(Method& method, Function* hook, Function*& real) {
  real = reinterpret_cast<Function*>(method.function);
  method.function = reinterpret_cast<std::uintptr_t>(hook);
}

}  // namespace

bool hook_python(int object_type) {
  const KeepDlerror kept;
  api.object_type = object_type;
  const bool has_api =
      look_up(api.float_type, "PyFloat_Type") && look_up(api.int_type, "PyLong_Type") &&
      look_up(api.str_type, "PyUnicode_Type") && look_up(api.tuple_type, "PyTuple_Type") &&
      look_up(api.dict_type, "PyDict_Type") && look_up(api.is_subtype, "PyType_IsSubtype") &&
      look_up(api.float_value, "PyFloat_AsDouble") && look_up(api.int_value, "PyLong_AsDouble") &&
      look_up(api.small_int_value, "PyLong_AsLongAndOverflow") &&
      look_up(api.string_length, "PyUnicode_GetLength") &&
      look_up(api.character_at, "PyUnicode_ReadChar") && look_up(api.tuple_size, "PyTuple_Size") &&
      look_up(api.tuple_item, "PyTuple_GetItem") && look_up(api.next_in_dict, "PyDict_Next");
  if (!has_api) return false;
  Method* const format = method_of(api.float_type, "__format__", takes_one);
  Method* const round = method_of(api.float_type, "__round__", takes_array);
  Method* const braces = method_of(api.str_type, "format", takes_tuple_and_keywords);
  if (format == nullptr || round == nullptr || braces == nullptr) return false;
  // These hooks are never removed, since the hash of a bound method depends on its function.
  replace(*format, format_float, real_format_float);
  replace(*round, round_float, real_round);
  replace(*braces, format_string, real_format_string);
  real_percent = std::exchange(
      after_name<Binary*>(api.str_type, name_to_number_methods)[remainder_slot], percent);
  Binary* const slot =
      after_name<Binary*>(api.float_type, name_to_number_methods) + true_divide_slot;
  real_divide = *slot;
  divide_slot = slot;
  return true;
}

void watch_python_divisions() {
  // Another tool's hook, if there is one, stays.
  Binary expected = real_divide;
  if (Binary* const slot = divide_slot)
    std::atomic_ref(*slot).compare_exchange_strong(expected, divide);
}

}  // namespace gputrace::interpose::values
