#include "launcher/patch/queue_wait.h"

#include <fmt/format.h>

#include <algorithm>

namespace gputrace {
namespace {

/// A name, or a member of one.
bool is_plain_name(const SyntaxNode& node) {
  return node.is({"identifier"}) ||
         (node.is({"field_expression"}) && is_plain_name(node.field("argument"))) ||
         (node.is({"attribute"}) && is_plain_name(node.field("object")));
}

/// The C API and PyOpenCL take the queue first. The C++ bindings are its methods.
std::pair<SyntaxNode, std::string> queue_and_wait(const SyntaxNode& call, bool is_python) {
  const std::string_view callee = callee_of(call);
  const SyntaxNode function = call.field("function");
  if (!is_python && callee.starts_with("enqueue") && function.is({"field_expression"}))
    return {function.field("argument"),
            fmt::format("{}{}finish()", function.field("argument").text(),
                        function.field("operator").text())};
  const std::vector<SyntaxNode> arguments = call.field("arguments").children();
  if (arguments.size() < 3) return {};
  if (is_python) return {arguments[0], fmt::format("{}.finish()", arguments[0].text())};
  if (!callee.starts_with("clEnqueue")) return {};
  return {arguments[0], fmt::format("clFinish({})", arguments[0].text())};
}

/// Whether the queue's name is only ever used there, and never declared or given a value.
bool only_uses(const SyntaxNode& statement, const SyntaxNode& queue) {
  const std::string_view root = queue.all({"identifier"}).front().text();
  return std::ranges::all_of(statement.all({"identifier"}), [&](const SyntaxNode& name) {
    return name.text() != root ||
           name.parent().is({"argument_list", "field_expression", "attribute"});
  });
}

}  // namespace

std::string wait_for_queue(const SourceCode& code, int work_line, int timer_line, bool is_python) {
  std::vector<std::string> waits;
  for (const SyntaxNode& call : code.calls()) {
    if (!call.spans(work_line) || work_line >= timer_line) continue;
    const auto [queue, wait] = queue_and_wait(call, is_python);
    if (!is_plain_name(queue)) continue;
    const SyntaxNode before_timer = call.enclosing(
        [&](const SyntaxNode& node) { return !node.parent() || node.parent().spans(timer_line); });
    if (!only_uses(before_timer, queue)) return {};
    waits.push_back(wait);
  }
  return waits.size() == 1 ? waits.front() : "";
}

}  // namespace gputrace
