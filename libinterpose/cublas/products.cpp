#include "libinterpose/cublas/products.h"

#include <dlfcn.h>

#include <utility>

#include "libinterpose/cublas/functions.h"
#include "libinterpose/loader/hooks.h"
#include "libinterpose/loader/real.h"

namespace gputrace::interpose::cublas {
namespace {

/// The longest of these functions takes 23 integers and pointers.
using Words = std::array<Word, 23>;

/// With a smaller inner dimension, the usual ways to count FLOPs differ by more than a tenth.
constexpr std::uint64_t shortest_sum = 16;
constexpr std::string_view wide_suffix = "_64";

struct Sizes {
  std::uint64_t m = 0;
  std::uint64_t n = 0;
  std::uint64_t k = 0;
  std::uint64_t batch = 1;
};

const Element* element_of(std::uint32_t code) {
  const auto* const found = std::ranges::find(elements, code, &Element::code);
  return found != elements.end() ? found : nullptr;
}

Product product_of(Sizes sizes, const Element* element, Word a, Word b) {
  const auto [m, n, k, batch] = sizes;
  if (element == nullptr || k < shortest_sum) return {};
  return {
      (element->is_complex ? 8 : 2) * m * n * k * batch,
      element->precision,
      {{{a, a != 0 ? m * k * element->bits / 8 : 0}, {b, b != 0 ? n * k * element->bits / 8 : 0}}}};
}

template <class Size>
Product describe(const Hook& hook, const Words& words) {
  const auto& function = *static_cast<const Function*>(hook.subject);
  const auto size = [&](Position at) { return static_cast<Size>(words[at]); };
  const bool has_matrices = function.b != absent;
  return product_of(
      {size(3), size(4), size(5), function.batch != absent ? size(function.batch) : 1},
      function.element != nullptr ? function.element
                                  : element_of(static_cast<std::uint32_t>(words[8])),
      has_matrices ? words[7] : 0, has_matrices ? words[function.b] : 0);
}

using GetAttribute = int(Word layout, int attribute, void* value, std::size_t size,
                         std::size_t* written);

/// From the library that holds `product`, since a process may have two versions of it.
GetAttribute* attributes_beside(void* product) {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local std::pair<void*, void*> last;
  if (last.first != product) {
    const KeepDlerror kept;
    Dl_info place{};
    void* const library =
        dladdr(product, &place) != 0 ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    last = {product, library != nullptr ? real_dlsym(library, lt::get_attribute) : nullptr};
  }
  return reinterpret_cast<GetAttribute*>(last.second);
}

Product describe_lt(const Hook& hook, const Words& words) {
  GetAttribute* const get = attributes_beside(hook.target);
  bool is_known = get != nullptr;
  const auto read = [&](Position matrix, lt::Attribute attribute, auto value) {
    const Word layout = words[matrix + 1U];
    is_known = is_known && layout != 0 &&
               get(layout, static_cast<int>(attribute), &value, sizeof value, nullptr) == 0;
    return value;
  };
  constexpr std::uint64_t wide = 0;
  constexpr std::uint32_t narrow = 0;
  // A is m by k, or k by m.
  const std::uint64_t m = read(lt::d, lt::Attribute::rows, wide);
  const std::uint64_t rows = read(lt::a, lt::Attribute::rows, wide);
  const Sizes sizes{m, read(lt::d, lt::Attribute::columns, wide),
                    rows != m ? rows : read(lt::a, lt::Attribute::columns, wide),
                    read(lt::d, lt::Attribute::batch, narrow)};
  const Element* const element = element_of(read(lt::a, lt::Attribute::type, narrow));
  return is_known ? product_of(sizes, element, words[lt::a], words[lt::b]) : Product{};
}

template <std::size_t... positions>
Word forward(void* function, const Words& words, std::index_sequence<positions...> /*all*/) {
  return reinterpret_cast<Word (*)(decltype(Word{positions})...)>(function)(words[positions]...);
}

/// A product that cuBLAS calls from inside another counts as part of the outer one.
template <auto description>
Word enter(const Hook& hook, const Word* frame, const Word* registers) {
  const auto words = arguments_of<Words>(call_site_of(frame, frame + 2), registers);
  Product* const outer = current_product;
  Product product = outer == nullptr ? description(hook, words) : Product{};
  if (outer == nullptr) current_product = &product;
  const Word result = forward(hook.target, words, std::make_index_sequence<Words().size()>());
  current_product = outer;
  return result;
}

const Function* function_named(std::string_view symbol) {
  if (symbol.ends_with(wide_suffix)) symbol.remove_suffix(wide_suffix.size());
  return entry_named(functions, symbol);
}

}  // namespace

bool is_hooked(std::string_view symbol) {
  return symbol.starts_with("cublas") &&
         (symbol == lt::product || function_named(symbol) != nullptr);
}

void* hook_for(std::string_view symbol, void* function) {
  if (symbol == lt::product)
    return intercepting_hook(enter<describe_lt>, symbol, function, nullptr);
  return intercepting_hook(symbol.ends_with(wide_suffix) ? enter<describe<std::uint64_t>>
                                                         : enter<describe<std::uint32_t>>,
                           symbol, function, function_named(symbol));
}

}  // namespace gputrace::interpose::cublas
