#include "launcher/lines/wait_causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <regex>

#include "launcher/support/words.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

bool names_a_wait(const std::string& function) {
  return mentions(words_of(function), {"sync", "wait", "finish", "block", "barrier"});
}

/// PyTorch's entry from Python is named after the method.
std::string torch_method(Frames frames) {
  static const std::regex entry(R"(THPVariable_(\w+))");
  static const std::map<std::string, std::string> spelled{
      {"is_nonzero", "bool(tensor)"},     {"bool_scalar", "bool(tensor)"},
      {"float_scalar", "float(tensor)"},  {"integral_scalar", "int(tensor)"},
      {"index_scalar", "int(tensor)"},    {"tensor", "torch.tensor()"},
      {"as_tensor", "torch.as_tensor()"}, {"getitem", "tensor[index]"},
      {"setitem", "tensor[index] = …"}};
  const auto has_function = [&](std::string_view part) {
    return std::ranges::any_of(
        frames, [&](const Location& frame) { return frame.function->find(part) != npos; });
  };
  for (const Location& frame : frames | std::views::reverse) {
    if (frame.file->ends_with("/torch/_tensor_str.py")) return "print(tensor)";
    if (frame.is_python && *frame.function == "__format__") return "f\"{tensor}\"";
    const std::string name = frame.function->substr(0, 100);
    std::smatch match;
    if (!std::regex_search(name, match, entry)) continue;
    if (match[1] == "getitem" && has_function("nonzero")) return "tensor[mask]";
    const auto known = spelled.find(match[1]);
    return known != spelled.end() ? known->second : fmt::format(".{}()", match.str(1));
  }
  return {};
}

/// The function that the user's line calls, unless its name says that it waits. Python's private
/// functions and decorators are looked through.
std::string library_function(Frames frames) {
  std::string outermost;
  for (const Location& frame : frames) {
    if (frame.is_cuda_runtime() || (!frame.is_python && frame.file.empty())) continue;
    const std::string name = frame.short_function();
    const bool says_little =
        frame.is_python && !name.starts_with("__") &&
        (name.starts_with('_') || mentions(words_of(name), {"wrap", "decorat"}));
    if (outermost.empty() || !says_little || names_a_wait(name)) outermost = name;
  }
  return outermost.empty() || names_a_wait(outermost) ? ""
                                                      : fmt::format("a wait in {}()", outermost);
}

std::string place_in_package(Frames frames) {
  const auto inner = std::ranges::find_if(frames, [](const Location& frame) {
    return frame.is_python && trace::is_in_python_package(*frame.file) &&
           frame.file->find("-packages/torch/") == npos;
  });
  if (inner == frames.end()) return {};
  // The top folder is left out, since the user's line shows which package it is.
  const std::filesystem::path folder = std::filesystem::path(*inner->file).parent_path();
  if (folder.parent_path().string().ends_with("-packages")) return inner->label();
  return fmt::format("{}/{}", folder.filename().string(), inner->label());
}

}  // namespace

std::optional<Blocking> blocking_of(const trace::Call& call) {
  using trace::Op;
  namespace flag = trace::flag;
  if (call.status != 0 || (call.flags & (flag::poll | flag::captured)) != 0) return {};
  if ((call.flags & flag::frees) != 0) return Blocking::free;
  if (call.op == Op::wait_queue || call.op == Op::wait_event || call.op == Op::wait_context)
    return Blocking::wait;
  if ((call.flags & flag::drains_queue) != 0) return Blocking::pageable_upload;
  if ((call.flags & flag::blocking) == 0) return {};
  return call.op == Op::memset ? Blocking::memset : Blocking::copy;
}

WaitCause cause_of_wait(const Stack& stack, Blocking how) {
  const Frames under = stack.frames_under(stack.site());
  WaitCause cause{.within = place_in_package(under)};
  if (how != Blocking::free) cause.name = torch_method(under);
  if (!cause.name.empty()) return cause;
  constexpr std::array names{"", "cudaFree", "a copy from pageable memory", "a blocking copy",
                             "a blocking memset"};
  cause.name =
      how == Blocking::wait ? library_function(under) : names.at(static_cast<std::size_t>(how));
  return cause;
}

}  // namespace gputrace
