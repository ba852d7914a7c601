// Waits in C, C++ and CUDA sources.
#include <fmt/format.h>

#include <algorithm>

#include "launcher/patch/directives.h"
#include "launcher/patch/language.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

bool is_in_block(const SyntaxNode& statement) {
  const SyntaxNode parent = statement.parent();
  return parent.is({"compound_statement", "case_statement"}) ||
         (parent.type().starts_with("preproc_") && is_in_block(parent));
}

/// Whether it is the whole body of an `if` or a loop, without braces.
bool is_bare_body(const SyntaxNode& statement) {
  const SyntaxNode parent = statement.parent();
  return parent.is({"else_clause"}) || statement == parent.field("consequence") ||
         statement == parent.field("body");
}

bool is_cpp_statement(const SyntaxNode& node) {
  if (node.is({"compound_statement", "case_statement"})) return false;
  return (node.type().ends_with("_statement") || node.is({"declaration", "for_range_loop"})) &&
         (is_in_block(node) || is_bare_body(node) || node.parent().is({"labeled_statement"}));
}

/// Accessors, as in `stop.get()`, have no side effects, so a patch may repeat them.
bool may_change_something(const SyntaxNode& call) {
  const std::string_view name = callee_of(call);
  return name != "get" && name != "at" && name != "back" && name != "front";
}

class CppCode : public SourceCode {
 public:
  CppCode(std::string text, CudaHeaders headers)
      : SourceCode(std::move(text), false), headers_(headers) {}

  [[nodiscard]] std::vector<SyntaxNode> calls() const override {
    return tree.root().all({"call_expression"});
  }

  [[nodiscard]] SyntaxNode statement_of(const SyntaxNode& node) const override {
    const SyntaxNode found = node.enclosing([](const SyntaxNode& outer) {
      return outer.is({"function_definition", "lambda_expression", "field_declaration"}) ||
             is_cpp_statement(outer);
    });
    return is_cpp_statement(found) ? found : SyntaxNode();
  }

  [[nodiscard]] Splices wait_before(const SyntaxNode& statement, const SyntaxNode& read,
                                    const WaitPlace& place) const override {
    const Wait wait = wait_for(read, place);
    if (wait.call.empty() || !is_understood(statement)) return {};
    const std::size_t begin = statement.begin();
    if (needs_braces(statement))
      return in_braces(statement, within_line(wait, statement) + ' ', "");
    const std::size_t line = start_of_line(tree.text(), begin);
    if (line + indentation_at(tree.text(), begin).size() != begin)
      return {{begin, begin, within_line(wait, statement) + ' '}};
    if (wait.guard.empty()) {  // A macro's body may start within its first line.
      return {{begin, begin,
               fmt::format("{}{}{}", wait.call, line_ending_at(tree.text(), begin),
                           indentation_at(tree.text(), begin))}};
    }
    return {{line, line, as_lines(wait, statement)}};
  }

  [[nodiscard]] Splices wait_after(const SyntaxNode& call, int timer_line,
                                   const WaitPlace& place) const override {
    const SyntaxNode statement = outermost_statement(call, timer_line);
    const Wait wait = wait_for({}, place);
    if (wait.call.empty() || !is_understood(statement) ||
        statement_of(call).is({"return_statement"}))
      return {};
    if (needs_braces(statement) && !statement.previous().is({"preproc_call"}))
      return in_braces(statement, "", ' ' + within_line(wait, statement));
    const std::string_view text = tree.text();
    const std::size_t end = statement.end();
    const std::size_t next_line = end_of_line(text, end);
    const std::string_view rest = trimmed(text.substr(end, next_line - end), " \t\r\n");
    if ((!rest.empty() && !rest.starts_with("//")) || next_line == text.size())
      return {{end, end, ' ' + within_line(wait, statement)}};
    return {{next_line, next_line, as_lines(wait, statement)}};
  }

 private:
  struct Wait {
    /// Empty if there is none to make.
    std::string call;
    /// If only some builds declare the call, a macro that its header defines.
    std::string_view guard;
  };

  [[nodiscard]] std::string as_lines(const Wait& wait, const SyntaxNode& statement) const {
    const std::string_view ending = line_ending_at(tree.text(), statement.begin());
    const std::string line =
        fmt::format("{}{}{}", indentation_at(tree.text(), statement.begin()), wait.call, ending);
    return wait.guard.empty() ? line
                              : fmt::format("#ifdef {1}{0}{2}#endif{0}", ending, wait.guard, line);
  }

  [[nodiscard]] std::string within_line(const Wait& wait, const SyntaxNode& statement) const {
    if (wait.guard.empty()) return wait.call;
    return fmt::format("{}{}{}", line_ending_at(tree.text(), statement.begin()),
                       as_lines(wait, statement), indentation_at(tree.text(), statement.begin()));
  }

  /// A macro that stands for a loop's head, as in `FOR_EACH(i) read();`, is an error to the parser.
  [[nodiscard]] bool is_understood(const SyntaxNode& statement) const {
    const SyntaxNode before = statement.previous();
    const bool follows_a_head = is_in_block(statement) && before.has_error() &&
                                !before.text().ends_with(';') && !before.text().ends_with('}');
    return statement && !statement.has_error() && !follows_a_head && may_call_the_host(statement) &&
           stands_alone_in_every_build(tree.text(), statement.begin(), statement.end());
  }

  static bool may_call_the_host(const SyntaxNode& statement) {
    const SyntaxNode function = statement.enclosing([](const SyntaxNode& node) {
      return node.is({"function_definition", "lambda_expression"});
    });
    const std::string_view head =
        function.text().substr(0, function.text().size() - function.field("body").text().size());
    return head.find("__device__") == npos && head.find("constexpr") == npos;
  }

  /// A pragma such as `omp single` governs only the next statement.
  static bool needs_braces(const SyntaxNode& statement) {
    const SyntaxNode before = statement.previous();
    const SyntaxNode labelled =
        statement.parent().is({"labeled_statement"}) ? statement.parent() : statement;
    return is_bare_body(labelled) ||
           (before.is({"preproc_call"}) && !statement.is({"declaration"}));
  }

  /// No braces may come between a pragma and its loop, or its atomic update.
  static Splices in_braces(const SyntaxNode& statement, const std::string& before,
                           const std::string& after) {
    if (const SyntaxNode pragma = statement.previous();
        pragma.is({"preproc_call"}) &&
        (!statement.is({"expression_statement"}) || pragma.text().find("atomic") != npos))
      return {};
    return {{statement.begin(), statement.begin(), "{ " + before},
            {statement.end(), statement.end(), after + " }"}};
  }

  [[nodiscard]] Wait wait_for(const SyntaxNode& read, const WaitPlace& place) const {
    const std::string_view callee = callee_of(read);
    const std::vector<SyntaxNode> arguments = read.field("arguments").children();
    if (const std::size_t at = callee.find("EventElapsedTime");
        at != npos && arguments.size() == 3 &&
        arguments[2].all({"update_expression", "assignment_expression"}).empty() &&
        std::ranges::none_of(arguments[2].all({"call_expression"}), may_change_something) &&
        !is_guarded(read, statement_of(read)) && !statement_of(read).is({"for_statement"}))
      return {fmt::format("{}EventSynchronize({});", callee.substr(0, at), arguments[2].text())};
    if (!place.queue_wait.empty()) return {place.queue_wait + ';'};
    using Seen = CudaHeaders::Seen;
    const bool uses_driver = place.framework == Framework::cuda_driver;
    if (place.spans_devices || (!uses_driver && place.framework != Framework::cuda_runtime))
      return {};
    if (uses_driver && headers_.driver != Seen::in_no_build)
      return {"cuCtxSynchronize();", headers_.driver == Seen::always ? "" : "CUDA_VERSION"};
    // The runtime's wait covers the current context, however its work was launched.
    if (headers_.runtime == Seen::in_no_build) return {};
    return {"cudaDeviceSynchronize();", headers_.runtime == Seen::always ? "" : "CUDART_VERSION"};
  }

  CudaHeaders headers_;
};

}  // namespace

std::unique_ptr<SourceCode> parse_cpp(std::string text, CudaHeaders headers) {
  return std::make_unique<CppCode>(std::move(text), headers);
}

}  // namespace gputrace
