// Waits in Python sources.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "launcher/patch/language.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

bool is_scope(const SyntaxNode& node) {
  return node.is({"function_definition", "class_definition", "lambda", "module"});
}

bool is_python_statement(const SyntaxNode& node) {
  return node.type().ends_with("_statement") && node.parent().is({"block", "module"});
}

/// Whether a name that `binding` binds has its value by the time that `use` runs.
bool is_visible(const SyntaxNode& binding, const SyntaxNode& use) {
  const SyntaxNode scope = binding.enclosing(is_scope);
  if (scope == use.parent().enclosing(is_scope)) return binding.end() <= use.begin();
  return !scope.is({"class_definition"}) && scope.begin() <= use.begin() &&
         use.end() <= scope.end();
}

struct Binding {
  std::string_view name;
  /// What it stands for, with dots.
  std::string module;
};

/// A function may return a module, as in `torch, x = set_up()`, so an assigned name is assumed to
/// be the module of that name.
std::vector<Binding> assigned_by(const SyntaxNode& assignment) {
  const SyntaxNode left = assignment.field("left");
  std::vector<Binding> bindings;
  for (const SyntaxNode& name :
       left.is({"pattern_list", "tuple_pattern"}) ? left.children() : std::vector{left})
    bindings.push_back({name.text(), std::string(name.text())});
  return bindings;
}

std::vector<Binding> imported_by(const SyntaxNode& statement) {
  const SyntaxNode from = statement.field("module_name");
  const std::string prefix = from ? std::string(from.text()) + '.' : "";
  std::vector<Binding> bindings;
  for (const SyntaxNode& name : statement.children()) {
    // `import a.b` binds a.
    const std::string_view first = name.text().substr(0, name.text().find('.'));
    if (const SyntaxNode alias = name.field("alias")) {
      bindings.push_back({alias.text(), prefix + std::string(name.field("name").text())});
    } else if (name != from) {
      bindings.push_back({first, prefix + std::string(first)});
    }
  }
  return bindings;
}

/// What the code at `use` calls a dotted name, such as "cp.cuda.Device" for "cupy.cuda.Device".
std::optional<std::string> name_at(const SyntaxNode& root, const SyntaxNode& use,
                                   const std::string& dotted) {
  for (const SyntaxNode& node :
       root.all({"import_statement", "import_from_statement", "assignment"})) {
    if (!is_visible(node, use)) continue;
    for (const auto& [name, module] :
         node.is({"assignment"}) ? assigned_by(node) : imported_by(node)) {
      if (dotted.starts_with(module + '.')) return std::string(name) + dotted.substr(module.size());
    }
  }
  return std::nullopt;
}

/// What an assignment, a `return` or a bare expression computes. It may be missing.
SyntaxNode value_of(const SyntaxNode& statement) {
  const std::vector<SyntaxNode> parts = statement.children();
  if (!statement.is({"expression_statement", "return_statement"}) || parts.size() != 1) return {};
  SyntaxNode value = parts[0];
  while (value.is({"assignment", "augmented_assignment"})) value = value.field("right");
  return value;
}

/// With brackets, if it is a bare tuple.
std::string as_argument(const SyntaxNode& value) {
  return value.is({"expression_list", "pattern_list"}) ? fmt::format("({})", value.text())
                                                       : std::string(value.text());
}

/// The `stmt` of `timeit.timeit`, `timeit.repeat` or `Timer(...).timeit`. It may be missing.
SyntaxNode code_timed_by(SyntaxNode call) {
  const SyntaxNode object = call.field("function").field("object");
  if (callee_of(object) == "Timer") {
    call = object;
  } else if ((callee_of(call) != "timeit" && callee_of(call) != "repeat") ||
             (object && object.text() != "timeit")) {
    return {};
  }
  const std::vector<SyntaxNode> arguments = call.field("arguments").children();
  for (const SyntaxNode& argument : arguments) {
    if (argument.field("name").text() == "stmt") return argument.field("value");
  }
  return arguments.empty() ? SyntaxNode() : arguments.front();
}

/// The value assigned to a name, or the function defined with it, if the file binds it only once.
SyntaxNode only_value_of(const SyntaxNode& root, const SyntaxNode& name) {
  std::vector<SyntaxNode> uses = root.all({"identifier"});
  std::erase_if(uses, [&](const SyntaxNode& use) {
    return use.text() != name.text() ||
           use.parent().is({"argument_list", "keyword_argument", "call"});
  });
  const SyntaxNode binding = uses.size() == 1 ? uses[0].parent() : SyntaxNode();
  if (binding.is({"function_definition"})) return binding;
  return binding.is({"assignment"}) ? binding.field("right") : SyntaxNode();
}

class PythonCode : public SourceCode {
 public:
  explicit PythonCode(std::string text) : SourceCode(std::move(text), true) {}

  [[nodiscard]] std::vector<SyntaxNode> calls() const override {
    // An operator on tensors launches work too.
    return tree.root().all({"call", "binary_operator", "augmented_assignment"});
  }

  [[nodiscard]] SyntaxNode statement_of(const SyntaxNode& node) const override {
    const SyntaxNode found = node.enclosing(
        [](const SyntaxNode& outer) { return is_scope(outer) || is_python_statement(outer); });
    return is_python_statement(found) ? found : SyntaxNode();
  }

  [[nodiscard]] Splices wait_before(const SyntaxNode& statement, const SyntaxNode& read,
                                    const WaitPlace& place) const override {
    if (!statement || statement.has_error()) return {};
    std::vector<std::string> wait = wait_for_event(statement, read);
    if (wait.empty())
      wait = is_jax(place) ? wait_for_result(statement, place) : wait_for_all(statement, place);
    return wait.empty() ? Splices() : Splices{before(statement, wait)};
  }

  [[nodiscard]] Splices wait_after(const SyntaxNode& call, int timer_line,
                                   const WaitPlace& place) const override {
    const SyntaxNode own = statement_of(call);
    const SyntaxNode lambda = own ? SyntaxNode() : call.enclosing(is_scope);
    if (own.has_error() || lambda.has_error() || !(own || lambda.is({"lambda"}))) return {};
    const SyntaxNode anchor = own ? own : lambda.enclosing(is_python_statement);
    const SyntaxNode value = own ? value_of(own) : lambda.field("body");
    std::vector<std::string> wait =
        is_jax(place) ? call_of(anchor, "jax.block_until_ready", "") : wait_for_all(anchor, place);
    if (wait.empty() || !anchor) return {};
    if (is_jax(place) || lambda) {
      if (!value) return {};
      Splices splices{{value.begin(), value.end(),
                       is_jax(place) ? fmt::format("{}({})", wait.back(), as_argument(value))
                                     : fmt::format("({}, {})[0]", value.text(), wait.back())}};
      wait.pop_back();
      if (!wait.empty()) splices.push_back(before(anchor, wait));
      return splices;
    }
    if (!own.is({"return_statement"})) return {after(outermost_statement(call, timer_line), wait)};
    std::string name = "result";
    while (own.parent().enclosing(is_scope).text().find(name) != npos) name.insert(0, "timed_");
    wait.push_back("return " + name);
    return {{own.begin(), value.begin(), name + " = "}, after(own, wait)};
  }

  [[nodiscard]] Splices wait_in_argument(const SyntaxNode& call,
                                         const WaitPlace& place) const override {
    const SyntaxNode anchor = call.enclosing(is_python_statement);
    const SyntaxNode timed = code_timed_by(call);
    const SyntaxNode value = timed.is({"identifier"}) ? only_value_of(tree.root(), timed) : timed;
    if (!anchor || anchor.has_error()) return {};
    if (value.is({"string"})) return wait_in_string(value, place);
    const std::vector<SyntaxNode> body = value.field("body").children();
    const bool gives_result = value.is({"function_definition"})
                                  ? !body.empty() && body.back().is({"return_statement"})
                                  : callee_of(value) == "partial" || callee_of(value) == "jit";
    std::vector<std::string> wait =
        is_jax(place) ? call_of(anchor, "jax.block_until_ready", "") : wait_for_all(anchor, place);
    if (!gives_result || wait.empty()) return {};
    Splices splices{
        {timed.begin(), timed.end(),
         is_jax(place) ? fmt::format("lambda timed={}: {}(timed())", timed.text(), wait.back())
                       : fmt::format("lambda timed={}: (timed(), {})", timed.text(), wait.back())}};
    wait.pop_back();
    if (!wait.empty()) splices.push_back(before(anchor, wait));
    return splices;
  }

 private:
  /// For timed code in a string that is one simple statement on one line. The string runs in its
  /// own namespace, so it must import the module of the wait.
  static Splices wait_in_string(const SyntaxNode& string, const WaitPlace& place) {
    const std::vector<SyntaxNode> parts = string.children();
    const std::string_view call = is_jax(place) ? "jax.block_until_ready" : call_that_waits(place);
    const std::size_t dot = call.find('.');
    if (parts.size() != 3 || !parts[1].is({"string_content"}) ||
        parts[1].text().find_first_of("\\\n#") != npos || dot == npos || place.spans_devices)
      return {};
    const SyntaxTree code(std::string(parts[1].text()), true);
    const std::vector<SyntaxNode> statements = code.root().children();
    const SyntaxNode value = statements.size() == 1 ? value_of(statements[0]) : SyntaxNode();
    if (!value || code.root().has_error()) return {};
    const char quote = parts[2].text().ends_with('"') ? '\'' : '"';
    const std::string wait =
        fmt::format("__import__({0}{1}{0}){2}", quote, call.substr(0, dot), call.substr(dot));
    const std::size_t begin = parts[1].begin() + value.begin();
    return {{begin, begin + value.text().size(),
             is_jax(place) ? fmt::format("{}({})", wait, as_argument(value))
                           : fmt::format("{}; {}", value.text(), wait)}};
  }

  static bool is_jax(const WaitPlace& place) { return place.framework == Framework::jax; }

  /// The call that waits for all work. Empty if there is none that needs no argument.
  static std::string_view call_that_waits(const WaitPlace& place) {
    if (place.framework == Framework::pytorch) return "torch.cuda.synchronize()";
    if (place.framework == Framework::cupy) return "cupy.cuda.Device().synchronize()";
    return place.framework == Framework::numba ? "numba.cuda.synchronize()" : "";
  }

  /// Statements that end in `function` and `rest`. An import comes first if one is needed.
  [[nodiscard]] std::vector<std::string> call_of(const SyntaxNode& use, const std::string& function,
                                                 std::string_view rest) const {
    if (const auto known = name_at(tree.root(), use, function)) return {*known + std::string(rest)};
    const std::string package = function.substr(0, function.find('.'));
    // The name may come from `import *`, and a local import would hide it from the code before.
    const SyntaxNode scope = use.parent().enclosing(is_scope);
    const auto is_earlier_use = [&](const SyntaxNode& access) {
      return access.field("object").text() == package && access.begin() < use.begin() &&
             access.enclosing(is_scope) == scope;
    };
    if (std::ranges::any_of(scope.all({"attribute"}), is_earlier_use))
      return {function + std::string(rest)};
    return {"import " + package, function + std::string(rest)};
  }

  [[nodiscard]] std::vector<std::string> wait_for_all(const SyntaxNode& use,
                                                      const WaitPlace& place) const {
    if (!place.queue_wait.empty()) return {place.queue_wait};
    const std::string_view call = call_that_waits(place);
    if (call.empty() || place.spans_devices) return {};
    const std::size_t bracket = call.find('(');
    std::vector<std::string> wait =
        call_of(use, std::string(call.substr(0, bracket)), call.substr(bracket));
    // A script that asks whether there is a GPU must still run without one.
    if (place.framework == Framework::pytorch && tree.text().find("cuda.is_available(") != npos) {
      wait.back().insert(0, fmt::format("{}is_available() and ",
                                        wait.back().substr(0, wait.back().rfind('.') + 1)));
    }
    return wait;
  }

  /// The event's name must be valid before the statement, which a comprehension's variable is not.
  static std::vector<std::string> wait_for_event(const SyntaxNode& statement,
                                                 const SyntaxNode& read) {
    const std::vector<SyntaxNode> arguments = read.field("arguments").children();
    if (callee_of(read).find("elapsed_time") == npos || arguments.empty() ||
        !arguments.back().is({"identifier", "attribute", "subscript"}) ||
        !arguments.back().all({"call"}).empty() || !statement.all({"for_in_clause"}).empty() ||
        is_guarded(read, statement))
      return {};
    return {fmt::format("{}.synchronize()", arguments.back().text())};
  }

  /// JAX waits on values, so this waits on what the timed call is assigned to in the same function.
  [[nodiscard]] std::vector<std::string> wait_for_result(const SyntaxNode& use,
                                                         const WaitPlace& place) const {
    if (!place.timed_call || place.timed_call->file != place.frames.back().file) return {};
    for (const SyntaxNode& assignment : tree.root().all({"assignment", "augmented_assignment"})) {
      const SyntaxNode left = assignment.field("left");
      const SyntaxNode block = statement_of(assignment).parent();
      const bool surely_ran =
          block == use.parent() || (block.parent().is({"for_statement", "while_statement"}) &&
                                    block.parent().parent() == use.parent());
      if (assignment.spans(place.timed_call->line) && assignment.end() <= use.begin() &&
          surely_ran && left.all({"call", "list_splat_pattern"}).empty())
        return call_of(use, "jax.block_until_ready", '(' + as_argument(left) + ')');
    }
    return {};
  }

  /// What goes between statements that stand where this one does.
  [[nodiscard]] std::string separator_at(const SyntaxNode& statement) const {
    const std::string_view text = tree.text();
    const std::size_t begin = statement.begin();
    const std::string_view indentation = indentation_at(text, begin);
    const SyntaxNode next = statement.next();
    const bool is_alone = start_of_line(text, begin) + indentation.size() == begin &&
                          (!next || next.first_line() > statement.last_line());
    return is_alone ? fmt::format("{}{}", line_ending_at(text, begin), indentation) : "; ";
  }

  [[nodiscard]] Splice before(const SyntaxNode& statement,
                              const std::vector<std::string>& added) const {
    const std::string separator = separator_at(statement);
    return {statement.begin(), statement.begin(),
            fmt::format("{}{}", fmt::join(added, separator), separator)};
  }

  [[nodiscard]] Splice after(const SyntaxNode& statement,
                             const std::vector<std::string>& added) const {
    const std::string_view text = tree.text();
    const std::string separator = separator_at(statement);
    // A comment stays on its line.
    const std::size_t end =
        separator == "; " ? statement.end()
                          : std::min(text.find_first_of("\r\n", statement.end()), text.size());
    return {end, end, fmt::format("{}{}", separator, fmt::join(added, separator))};
  }
};

}  // namespace

std::unique_ptr<SourceCode> parse_python(std::string text) {
  return std::make_unique<PythonCode>(std::move(text));
}

}  // namespace gputrace
