#include "launcher/symbols/kernel_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <regex>
#include <set>
#include <utility>
#include <vector>

#include "launcher/support/text.h"
#include "launcher/support/words.h"
#include "launcher/symbols/location.h"

namespace gputrace {
namespace {

using Identifiers = std::vector<std::string>;

/// std::regex recurses on every character.
constexpr std::size_t longest_searched = 300;

std::string first_match(const std::string& text, const std::regex& pattern) {
  const std::string start = text.substr(0, longest_searched);
  std::smatch match;
  return std::regex_search(start, match, pattern) ? match.str(1) : "";
}

/// Identifiers and numbers, split also at underscores if `by_word`.
Identifiers identifiers_in(const std::string& name, bool by_word) {
  Identifiers all(1);
  for (const char c : name) {
    if (is_letter(c) || is_digit(c) || !is_ascii(c) || (c == '_' && !by_word)) {
      all.back() += c;
    } else if (!all.back().empty()) {
      all.emplace_back();
    }
  }
  if (all.back().empty()) all.pop_back();
  return all;
}

std::string element_type_among(const Identifiers& identifiers) {
  static const std::map<std::string, std::string> types{
      {"Half", "half"},   {"__half", "half"},   {"BFloat16", "bf16"}, {"__nv_bfloat16", "bf16"},
      {"float", "float"}, {"double", "double"}, {"long", "int64"},    {"bool", "bool"}};
  const auto found =
      std::ranges::find_if(identifiers, [](const auto& one) { return types.contains(one); });
  return found != identifiers.end() ? types.at(*found) : "";
}

/// "add" for CUDAFunctor_add, and "silu" for silu_kernel.
std::string operation_in(std::span<const std::string> arguments) {
  static const std::regex named(
      R"(^(?:(?:CUDAFunctor(?:On(?:Self|Other))?|launch)_(\w+)|(\w+?)(?:_?[kK]ernel(?:_cuda|_impl|Impl)?|CUDAKernelImpl|_?[fF]unctor|Ops|_cuda_?(?:out)?|Epilogue))$)");
  static const std::set<std::string> wrappers{"gpu", "AUnary", "BUnary", "Binary", "opmath_gpu"};
  static const std::set<std::string> plain{"plus", "minus", "multiplies", "divides", "Sqrt"};
  const auto is_plain = [](const std::string& one) { return plain.contains(one); };
  if (const auto found = std::ranges::find_if(arguments, is_plain); found != arguments.end())
    return lower_case(*found);
  for (const std::string& argument : arguments) {
    std::smatch match;
    if (argument.size() > longest_searched || !std::regex_match(argument, match, named)) continue;
    const std::string operation = match.str(match[1].matched ? 1 : 2);
    if (!wrappers.contains(operation)) return lower_case(operation);
  }
  return {};
}

std::string gist_of(const std::string& name) {
  if (const auto product = matrix_product_in(name))
    return std::string(trimmed(fmt::format("gemm {} {}", product->tile, product->precision)));
  std::string plain = boost::erase_all_copy(name, "(anonymous namespace)::");
  if (plain.starts_with("void ")) plain.erase(0, 5);
  if (width_of(plain) <= KernelNames::widest) return plain;

  const std::string function = Location{.function = name}.short_function();
  const Identifiers all = identifiers_in(name.substr(0, name.find_last_of('>') + 1), false);
  const auto own = std::ranges::find(all, function);
  if (own == all.end()) return function.empty() ? name : function;
  const Identifiers arguments(own + 1, all.end());
  static const std::regex decoration("^(vectorized_|unrolled_)|_?[kK]ernel(_|$)");
  std::string gist = std::regex_replace(function.substr(0, longest_searched), decoration, "$2");
  if (gist.empty() || name.find("at::native::") == npos) gist = function;
  std::string_view separator = ": ";
  for (const std::string& detail : {operation_in(arguments), element_type_among(arguments)}) {
    if (!detail.empty()) (gist += std::exchange(separator, ", ")) += detail;
  }
  return gist;
}

/// The first word of `name` that differs from the word at that position in some of the others.
std::string difference_of(const std::string& name, std::span<const std::string* const> alike) {
  const auto words_in = [](const std::string& text) {
    return identifiers_in(text.substr(text.starts_with("void ") ? 5 : 0), true);
  };
  const Identifiers own = words_in(name);
  auto first = own.end();
  for (const std::string* other : alike) {
    if (*other != name) first = std::min(first, std::ranges::mismatch(own, words_in(*other)).in1);
  }
  return first != own.end() ? *first : "";
}

}  // namespace

std::optional<MatrixProduct> matrix_product_in(const std::string& name) {
  static const std::regex family(
      R"((\bnvjet_\w+|\b(?:sm\d+_xmma|cutlass(?:3x)?|ampere|volta|turing|maxwell|magma)_\w*gemm\w*))");
  static const std::regex tile(R"((?:tilesize|_)(\d\d+x\d+))");
  static const std::vector<std::pair<const char*, std::regex>> precisions{
      {"tf32", std::regex("(tf32|tensorop_s1688gemm_\\d)")},
      // Narrow types are tried first, since such a kernel's name also has its wider result type.
      {"fp4", std::regex("(e2m1)")},
      {"fp8", std::regex("(e4m3|e5m2|nvjet_(?:sm\\d+_)?[qr])")},
      {"int8", std::regex("(i8|_s8|igemm)")},
      {"bf16", std::regex("(bf16|nvjet_(?:sm\\d+_)?t)")},
      {"half", std::regex("(f16|fp16|_h\\d*gemm|nvjet_(?:sm\\d+_)?h)")},
      {"fp64", std::regex("(f64|_d\\d*gemm)")},
      {"fp32", std::regex("(_sgemm|f32f32_f32f32_f32\\w*ffma)")}};
  const std::string found = first_match(name, family);
  if (found.empty() || found.find("implicit_gemm") != npos) return std::nullopt;
  MatrixProduct product{.tile = first_match(found, tile)};
  const auto known = std::ranges::find_if(
      precisions, [&](const auto& row) { return !first_match(found, row.second).empty(); });
  if (known != precisions.end()) product.precision = known->first;
  return product;
}

std::string element_type_in(const std::string& name) {
  return element_type_among(identifiers_in(name, false));
}

KernelNames::KernelNames(std::span<const std::string> names) {
  constexpr int most_differences = 2;
  constexpr std::size_t widest_difference = 11;
  constexpr std::size_t most_compared = 64;
  struct Parts {
    std::string gist;
    std::string suffix;

    [[nodiscard]] std::string text() const {
      return shorten_label(gist, widest - width_of(suffix)) + suffix;
    }
  };
  std::map<std::string, Parts> parts;
  for (const std::string& name : names) parts[name] = {printable(gist_of(name))};

  for (int round = 0;; ++round) {
    std::map<std::string, std::vector<const std::string*>> by_text;
    for (const auto& [name, own] : parts) by_text[own.text()].push_back(&name);
    if (by_text.size() == parts.size()) break;
    for (int number = 0; const auto& [text, alike] : by_text) {
      for (std::size_t i = 0; alike.size() > 1 && i < alike.size(); ++i) {
        std::string& suffix = parts[*alike[i]].suffix;
        if (round > most_differences) {
          suffix = fmt::format(" #{}.{}", round, ++number);
        } else if (round == most_differences) {
          suffix += fmt::format(" #{}", i + 1);
        } else if (alike.size() <= most_compared) {
          const std::string word = printable(difference_of(*alike[i], alike));
          if (!word.empty()) suffix += fmt::format(" [{}]", shorten(word, widest_difference));
        }
      }
    }
  }
  for (const auto& [name, own] : parts) short_names_[name] = own.text();
}

std::string KernelNames::of(const std::string& name) const {
  const auto known = short_names_.find(name);
  return known != short_names_.end() ? known->second : shorten(printable(name), widest);
}

}  // namespace gputrace
