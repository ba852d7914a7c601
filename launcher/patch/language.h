// What a patch must know of a language: its statements, and how to put a wait beside one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "launcher/patch/splice.h"
#include "launcher/patch/syntax.h"

namespace gputrace {

/// No splices mean that there is no safe edit.
using Splices = std::vector<Splice>;

/// A parsed source file.
class SourceCode {
 public:
  SourceCode(std::string text, bool is_python) : tree(std::move(text), is_python) {}
  virtual ~SourceCode() = default;
  SourceCode(const SourceCode&) = delete;
  SourceCode& operator=(const SourceCode&) = delete;

  [[nodiscard]] virtual std::vector<SyntaxNode> calls() const = 0;
  /// The innermost statement around a node, within its function. It may be missing.
  [[nodiscard]] virtual SyntaxNode statement_of(const SyntaxNode& node) const = 0;

  /// `read` is the call in the statement that reads the clock or the events, if that is known.
  [[nodiscard]] virtual Splices wait_before(const SyntaxNode& statement, const SyntaxNode& read,
                                            const WaitPlace& place) const = 0;
  /// `call` submits the work. The wait goes after the outermost statement around it that does not
  /// hold `timer_line`, and so after a whole loop.
  [[nodiscard]] virtual Splices wait_after(const SyntaxNode& call, int timer_line,
                                           const WaitPlace& place) const = 0;
  /// `call` may hand a harness the code to time, as a string or as a library's function.
  [[nodiscard]] virtual Splices wait_in_argument(const SyntaxNode& /*call*/,
                                                 const WaitPlace& /*place*/) const {
    return {};
  }

  SyntaxTree tree;

 protected:
  /// Whether the statement may run without evaluating the node, as in `ok && read(p->stop)`.
  static bool is_guarded(const SyntaxNode& node, const SyntaxNode& statement) {
    const auto guards = [&](const SyntaxNode& outer) {
      const std::string_view sign = outer.field("operator").text();
      return outer == statement || outer.is({"conditional_expression", "elif_clause"}) ||
             sign == "&&" || sign == "||" || sign == "and" || sign == "or";
    };
    return node.enclosing(guards) != statement;
  }

  [[nodiscard]] SyntaxNode outermost_statement(const SyntaxNode& node, int timer_line) const {
    SyntaxNode statement = statement_of(node);
    for (SyntaxNode outer = statement; outer && !outer.spans(timer_line);
         outer = statement_of(outer.parent()))
      statement = outer;
    return statement;
  }
};

std::unique_ptr<SourceCode> parse_python(std::string text);

/// Which of CUDA's declarations a file sees.
struct CudaHeaders {
  enum class Seen : std::uint8_t { in_no_build, in_some_builds, always };
  Seen runtime = Seen::in_no_build;
  Seen driver = Seen::in_no_build;
};

std::unique_ptr<SourceCode> parse_cpp(std::string text, CudaHeaders headers);

}  // namespace gputrace
