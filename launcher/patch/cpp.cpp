// Waits in C, C++ and CUDA sources.
#include <fmt/format.h>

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

class CppCode : public SourceCode {
 public:
  CppCode(std::string text, bool can_call_cuda)
      : SourceCode(std::move(text), false), can_call_cuda_(can_call_cuda) {}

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
    const std::string wait = wait_for(read, place);
    if (wait.empty() || !is_understood(statement)) return {};
    const std::size_t begin = statement.begin();
    if (needs_braces(statement)) return in_braces(statement, wait + ' ', "");
    const std::string_view text = tree.text();
    const std::string_view indentation = indentation_at(text, begin);

    if (start_of_line(text, begin) + indentation.size() != begin)
      return {{begin, begin, wait + ' '}};
    return {{begin, begin, fmt::format("{}{}{}", wait, line_ending_at(text, begin), indentation)}};
  }

  [[nodiscard]] Splices wait_after(const SyntaxNode& call, int timer_line,
                                   const WaitPlace& place) const override {
    const SyntaxNode statement = outermost_statement(call, timer_line);
    const std::string wait = wait_for({}, place);
    if (wait.empty() || !is_understood(statement) || statement_of(call).is({"return_statement"}))
      return {};
    if (needs_braces(statement) && !statement.previous().is({"preproc_call"}))
      return in_braces(statement, "", ' ' + wait);
    const std::string_view text = tree.text();
    const std::size_t end = statement.end();
    const std::size_t next_line = end_of_line(text, end);
    const std::string_view rest = trimmed(text.substr(end, next_line - end), " \t\r\n");
    if ((!rest.empty() && !rest.starts_with("//")) || next_line == text.size())
      return {{end, end, ' ' + wait}};
    return {{next_line, next_line,
             fmt::format("{}{}{}", indentation_at(text, statement.begin()), wait,
                         line_ending_at(text, end))}};
  }

 private:
  /// A macro that stands for a loop's head, as in `FOR_EACH(i) read();`, is an error to the parser.
  static bool is_understood(const SyntaxNode& statement) {
    const SyntaxNode before = statement.previous();
    const bool follows_a_head = is_in_block(statement) && before.has_error() &&
                                !before.text().ends_with(';') && !before.text().ends_with('}');
    return statement && !statement.has_error() && !follows_a_head;
  }

  /// A pragma such as `omp single` governs only the next statement.
  static bool needs_braces(const SyntaxNode& statement) {
    const SyntaxNode before = statement.previous();
    const SyntaxNode labelled =
        statement.parent().is({"labeled_statement"}) ? statement.parent() : statement;
    return is_bare_body(labelled) ||
           (before.is({"preproc_call"}) && !statement.is({"declaration"}));
  }

  /// No braces may come between a pragma and its loop.
  static Splices in_braces(const SyntaxNode& statement, const std::string& before,
                           const std::string& after) {
    if (statement.previous().is({"preproc_call"}) && !statement.is({"expression_statement"}))
      return {};
    return {{statement.begin(), statement.begin(), "{ " + before},
            {statement.end(), statement.end(), after + " }"}};
  }

  [[nodiscard]] std::string wait_for(const SyntaxNode& read, const WaitPlace& place) const {
    const std::string_view callee = callee_of(read);
    const std::vector<SyntaxNode> arguments = read.field("arguments").children();
    if (const std::size_t at = callee.find("EventElapsedTime");
        at != npos && arguments.size() == 3 &&
        arguments[2].all({"update_expression", "assignment_expression"}).empty() &&
        !statement_of(read).is({"for_statement"}))
      return fmt::format("{}EventSynchronize({});", callee.substr(0, at), arguments[2].text());
    if (!place.queue_wait.empty()) return place.queue_wait + ';';
    const bool is_cuda =
        place.idiom == "cudaDeviceSynchronize()" || place.idiom == "cuCtxSynchronize()";
    return is_cuda && can_call_cuda_ && !place.spans_devices ? fmt::format("{};", place.idiom) : "";
  }

  bool can_call_cuda_;
};

}  // namespace

std::unique_ptr<SourceCode> parse_cpp(std::string text, bool can_call_cuda) {
  return std::make_unique<CppCode>(std::move(text), can_call_cuda);
}

}  // namespace gputrace
