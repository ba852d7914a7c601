#include "launcher/patch/placement.h"

#include <algorithm>
#include <array>

#include <ranges>

#include "launcher/patch/queue_wait.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

using Call = WaitPlace::Call;

/// Whether this call reads the timer, or leads to the next frame, whose function is `inner`.
bool is_the_read(const SyntaxNode& call, Call kind, std::string_view inner) {
  constexpr std::array clocks{"now",          "clock",         "clock_gettime", "gettimeofday",
                              "timespec_get", "omp_get_wtime", "MPI_Wtime",     "time",
                              "perf_counter", "monotonic",     "process_time",  "default_timer",
                              "getrusage"};
  std::string_view callee = callee_of(call);
  if (!callee.empty() && callee == inner) return true;
  if (kind == Call::event_read)
    return callee.find("ElapsedTime") != npos || callee.ends_with("elapsed_time");
  if (callee.ends_with("_ns")) callee.remove_suffix(3);
  return std::ranges::count(clocks, callee) > 0;
}

/// The one statement that all the calls are in, or a missing one.
SyntaxNode only_statement(const SourceCode& code, std::span<const SyntaxNode> calls) {
  SyntaxNode only;
  for (const SyntaxNode& call : calls) {
    const SyntaxNode statement = code.statement_of(call);
    if (only && statement != only) return {};
    only = statement;
  }
  return only;
}

std::vector<SyntaxNode> calls_on(const SourceCode& code, int line) {
  std::vector<SyntaxNode> calls = code.calls();
  std::erase_if(calls, [&](const SyntaxNode& call) { return !call.spans(line); });
  // A call that takes a multi-line lambda spans the lambda's lines, but does not count as on them.
  if (calls.empty()) return calls;
  const SyntaxNode innermost = code.statement_of(calls.back());
  std::erase_if(calls, [&](const SyntaxNode& call) {
    return call.first_line() < line && code.statement_of(call) != innermost;
  });
  return calls;
}

/// Takes the frames under a line of Python. PyOpenCL's arrays, and other packages, keep a queue of
/// their own.
bool takes_queue_first(std::span<const Location> frames) {
  const auto callee = std::ranges::find_if(frames | std::views::reverse, &Location::is_python);
  return callee == frames.rend() || callee->function->starts_with("enqueue_") ||
         (callee->function->starts_with("kernel_call") && callee->file->find("pyopencl") != npos);
}

class Placer {
 public:
  Placer(WaitPlace place, SourceTree& tree) : place_(std::move(place)), tree_(tree) {}

  Placement place() {
    if (place_.is_opencl()) return for_queue();
    for (std::size_t i = place_.frames.size(); i-- > 0;) {
      const Location& frame = place_.frames[i];
      const std::string inner = i > 0 ? place_.frames[i - 1].short_function() : "";
      // A wait for an event must name it, so it goes where the event is read, if that can be
      // edited.
      const bool reads_deeper =
          place_.call == Call::event_read && i > 0 && code_at(place_.frames[i - 1]) != nullptr;
      // A scope's end has no statement of its own.
      if (code_at(frame) == nullptr || reads_deeper || inner.starts_with('~') ||
          inner == "__exit__")
        continue;
      if (Placement found = in_macro(frame, inner); !found.splices.empty()) return found;
      if (Placement found = before_read(frame, inner); !found.splices.empty()) return found;
    }
    if (place_.timed_call) return after_work(*place_.timed_call);
    return place_.call == Call::stop && !place_.frames.empty() ? in_argument(place_.frames.back())
                                                               : Placement{};
  }

 private:
  const SourceCode* code_at(const Location& frame) {
    const auto path =
        frame.is_user_code() && frame.line > 0 ? SourceTree::editable(frame.file) : std::nullopt;
    return path ? tree_.code_of(*path, frame.is_python) : nullptr;
  }

  /// Only where the timer's own function makes the OpenCL call.
  Placement for_queue() {
    if (place_.frames.empty() || place_.spans_devices) return {};
    const Location& timer = place_.frames.back();
    const auto work = std::ranges::find_if(place_.work, &Location::is_user_code);
    const SourceCode* const code = code_at(timer);
    if (code == nullptr || work == place_.work.end() || work->file != timer.file ||
        !work->in_same_function(timer) ||
        (work->is_python && !takes_queue_first({place_.work.begin(), work})))
      return {};
    place_.queue_wait = wait_for_queue(*code, work->line, timer.line, timer.is_python);
    return before_read(timer,
                       place_.frames.size() > 1 ? place_.frames.rbegin()[1].short_function() : "");
  }

  Placement in_file_of(const Location& frame, Splices splices) {
    return {SourceTree::editable(frame.file).value_or(""), code_at(frame)->tree.text(),
            std::move(splices)};
  }

  /// Whether the work is submitted from these lines of the frame's file. A line that both starts
  /// and stops the timer counts, since a framework's own thread may submit for it, as in a backward
  /// pass.
  [[nodiscard]] bool submits(const Location& frame, int first_line, int last_line) const {
    if (place_.is_one_line && place_.call == Call::stop && &frame == &place_.frames.back())
      return true;
    return std::ranges::any_of(place_.work, [&](const Location& other) {
      return other.file == frame.file && other.line >= first_line && other.line <= last_line;
    });
  }

  /// A timer that starts and stops on one line reads the clock twice there.
  [[nodiscard]] SyntaxNode read_among(std::vector<SyntaxNode> calls, std::string_view inner) const {
    std::erase_if(calls,
                  [&](const SyntaxNode& call) { return !is_the_read(call, place_.call, inner); });
    if (calls.empty()) return {};
    return place_.call == Call::start ? calls.front() : calls.back();
  }

  /// Whether a statement makes no call before its read, and the read is not a harness that runs the
  /// work. Any work on its line then belongs to another statement.
  [[nodiscard]] bool only_reads(const SourceCode& code, const SyntaxNode& statement,
                                const SyntaxNode& read, std::string_view inner) const {
    const auto may_come_first = [&](const SyntaxNode& call) {
      const bool is_within = call.begin() >= statement.begin() && call.end() <= statement.end();
      return is_within && (call.begin() > read.begin() || call.end() < read.end());
    };
    const auto runs_work = [&](const Location& frame) { return frame.short_function() == inner; };
    return read && statement.previous() &&
           statement.previous().last_line() == statement.last_line() &&
           std::ranges::none_of(code.calls(), may_come_first) &&
           std::ranges::none_of(place_.work, runs_work);
  }

  Placement before_read(const Location& frame, std::string_view inner) {
    const SourceCode& code = *code_at(frame);
    const std::vector<SyntaxNode> calls = calls_on(code, frame.line);
    const SyntaxNode read = read_among(calls, inner);
    const SyntaxNode statement = read ? code.statement_of(read) : only_statement(code, calls);
    if (!statement) return {};
    if (submits(frame, statement.first_line(), statement.last_line()) &&
        !only_reads(code, statement, read, inner))
      return {};
    return in_file_of(frame, code.wait_before(statement, read, place_));
  }

  /// For a macro that holds the whole timer. One that only stops it is a statement like any other.
  Placement in_macro(const Location& frame, std::string_view inner) {
    const bool holds_timer = place_.call == Call::event_read ||
                             submits(frame, frame.line, frame.line) || place_.call == Call::start;
    if (frame.is_python || !holds_timer) return {};
    for (const Macro& macro :
         tree_.macros_on(SourceTree::editable(frame.file).value_or(""), frame.line)) {
      const SyntaxNode read = read_among(macro.body->calls(), inner);
      const SyntaxNode statement = macro.body->statement_of(read);
      // Adding a statement would break a one-statement macro used under an `if` without braces.
      const bool starts_several = place_.call == Call::start && statement.next().text().size() > 1;
      if (!statement.previous() && !starts_several) continue;
      Placement found{macro.file, tree_.code_of(macro.file, false)->tree.text()};
      for (const Splice& splice : macro.body->wait_before(statement, read, place_))
        found.splices.push_back(macro.in_file(splice));
      return found;
    }
    return {};
  }

  /// For a harness whose timed code has no line of the user's.
  Placement in_argument(const Location& frame) {
    const SourceCode* const code = code_at(frame);
    if (code == nullptr) return {};
    std::vector<Splices> edits;
    for (const SyntaxNode& call : calls_on(*code, frame.line)) {
      if (Splices splices = code->wait_in_argument(call, place_); !splices.empty())
        edits.push_back(std::move(splices));
    }
    return edits.size() == 1 ? in_file_of(frame, edits.front()) : Placement{};
  }

  Placement after_work(const Location& frame) {
    const SourceCode* const code = code_at(frame);
    if (code == nullptr) return {};
    std::vector<SyntaxNode> calls = calls_on(*code, frame.line);
    // A lambda's calls are in no statement of its own.
    const bool is_lambda = *frame.function == "<lambda>";
    std::erase_if(calls, [&](const SyntaxNode& call) {
      return is_lambda == static_cast<bool>(code->statement_of(call));
    });
    if (calls.empty() || (!is_lambda && !only_statement(*code, calls))) return {};
    if (is_lambda && calls.back().end() >
                         calls.front()
                             .enclosing([](const SyntaxNode& node) { return node.is({"lambda"}); })
                             .end())
      return {};
    const Location& timer = place_.frames.back();
    // After a statement that also reads the clock, a wait would come too late.
    if (!is_lambda && timer.file == frame.file &&
        code->statement_of(calls.front()).spans(timer.line))
      return {};
    return in_file_of(
        frame, code->wait_after(calls.front(), timer.file == frame.file ? timer.line : 0, place_));
  }

  WaitPlace place_;
  SourceTree& tree_;
};

}  // namespace

Placement place_wait(const WaitPlace& place, SourceTree& tree) {
  return Placer(place, tree).place();
}

}  // namespace gputrace
