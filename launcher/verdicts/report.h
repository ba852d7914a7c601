// Everything that is told to the user, in a form that no longer refers to the trace.
#pragma once

#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "launcher/lines/lines.h"
#include "launcher/rules/rule.h"
#include "launcher/rules/words.h"
#include "launcher/support/statistics.h"
#include "launcher/timers/measure/ranges.h"
#include "launcher/verdicts/picture.h"

namespace gputrace {

struct Times {
  std::optional<double> reported_ms;
  std::optional<double> gpu_busy_ms;
  std::optional<double> gpu_span_ms;
  /// The GPU's times rest in part on estimates, since sampling left work out.
  bool is_estimated = false;
};

/// One run of a timer.
struct Measurement {
  /// A position in Report::processes.
  std::uint32_t process = 0;
  std::uint32_t thread = 0;
  Nanos start = 0;
  Nanos stop = 0;
  /// When the GPU finished its work, or zero.
  Nanos work_end = 0;
  WorkRange work;
  Times times;
};

/// A call in front of which a wait would cure a finding.
struct WaitPlace {
  enum class Call : std::uint8_t { start, stop, event_read };
  Call call{};
  /// Of the call's stack.
  std::uint64_t fingerprint = 0;
  /// The longest that the work took to end in the traced run, or zero if that is unknown.
  Nanos longest = 0;
  /// The call's frames from the innermost to the timer's own line.
  std::vector<Location> frames;
  /// The work's whole stack, and the line of the timed code that leads to it.
  std::vector<Location> work;
  std::optional<Location> timed_call;
  /// Whose call would wait for all work.
  Framework framework{};
  /// For OpenCL, the call that would do so. The patch finds it.
  std::string queue_wait;
  /// The work may be on a device, or in an OpenCL queue, that such a wait does not cover.
  bool spans_devices = false;
  /// The timer starts and stops on the same line.
  bool is_one_line = false;

  [[nodiscard]] bool is_opencl() const { return framework == Framework::opencl; }
};

/// New text for some whole lines of a source file.
struct SourceEdit {
  std::string path;
  /// As in Finding.
  std::string relative_file;
  int first_line = 0;
  /// Zero if the text goes in front of that line.
  int line_count = 0;
  /// The last replaced line ends the file, and has no line break.
  bool is_unterminated = false;
  std::string text;
};

struct Finding {
  std::string rule;
  Severity severity{};
  /// How many runs, or other occurrences, it concerns.
  std::size_t count = 0;
  /// How many runs its timer had. Zero if it lies in no timer.
  std::size_t timer_runs = 0;
  Explanation explanation;
  Location location;
  /// The location's file within its repository, or empty.
  std::string relative_file;
  /// The source from the timer's start, if that is near, to the location's line. It may be empty.
  std::vector<std::string> excerpt;
  /// The line on which the program printed the time, if that was found.
  std::string printed;
  /// What the program would print there after the fix, with its unit. Empty if that is unknown.
  std::string corrected;
  /// The longest kernel or copy of a typical run, and whether there were others.
  std::string main_work;
  bool has_other_work = false;
  /// Positions in Report::processes, for a finding that has no runs.
  std::vector<std::uint32_t> processes;
  std::vector<Measurement> runs;
  /// Positions in Report::timers.
  std::vector<std::size_t> timers;
  /// The JudgedClaim::position of the number in `printed`.
  std::optional<std::size_t> claim;

  /// These are filled in only by `verify`.
  std::vector<WaitPlace> waits;
  std::vector<SourceEdit> edits;
  /// Why the finding has no edits although it has waits.
  std::string no_edit_because;
};

inline constexpr std::string_view verdict_ok = "ok";
inline constexpr std::string_view verdict_unverified = "unverified";

struct TimerSummary {
  TimerKind kind{};
  /// `verdict_ok`, `verdict_unverified`, or the rule of the worst error or warning.
  std::string verdict;
  Severity severity = Severity::note;
  /// Of its NVTX range, or empty.
  std::string name;
  /// A kernel that tells it from other timers at the same lines, or empty.
  std::string kernel;
  /// The printed row, or the launch size, that tells it from others at the same lines. Or empty.
  std::string shape;
  bool shape_is_launch_size = false;
  /// Each run covers a harness's loop, whose iteration count the harness may choose.
  bool is_a_harness_loop = false;
  Location start;
  Location stop;
  std::string printed;
  /// The mean over all runs, and the first run's.
  std::optional<Split> split;
  std::optional<Split> first_split;
  std::vector<Measurement> runs;
};

/// From the best to the worst.
enum class ClaimVerdict : std::uint8_t { confirmed, unchecked, doubtful, refuted };

inline constexpr std::array all_claim_verdicts{ClaimVerdict::confirmed, ClaimVerdict::unchecked,
                                               ClaimVerdict::doubtful, ClaimVerdict::refuted};

inline constexpr std::string_view with_true_lengths = "with its timers' true lengths";

/// One of the times in a claim's formula.
struct ClaimTerm {
  std::string formula;
  /// The timer's time and the GPU's time for the work that the number refers to.
  double measured_ms = 0;
  std::optional<double> gpu_ms;
  bool is_estimated = false;
  /// From the start of its first run to the stop of its last. Zero for a time of the host's.
  Nanos start = 0;
  Nanos stop = 0;
  /// A position in Report::processes.
  std::uint32_t process = 0;
};

/// A printed number that depends on a timer, and the verdict on it.
struct JudgedClaim {
  /// The number's characters.
  std::string text;
  double value = 0;
  /// Empty if none was printed.
  std::string unit;
  /// It falls as its time grows.
  bool is_rate = false;
  /// It is a speed-up or a percentage.
  bool is_ratio = false;
  /// It is neither a duration, a rate nor a ratio. A score is an example.
  bool is_other = false;
  std::string label;
  std::string line;
  /// The number with enough of its line, or of its table's headings, to identify it.
  std::string quote;
  std::string source;
  /// Equal for the numbers that one statement prints in a loop.
  std::size_t series = 0;
  /// Positions in Report::timers: the one that decides its verdict, and all that it may come from.
  std::optional<std::size_t> timer;
  std::vector<std::size_t> timers;
  /// What shows that it comes from that timer, and how: "mean of bench.py:20-23, runs 11-60".
  std::optional<Basis> basis;
  std::string formula;
  /// One, or the two sides of a ratio, or the parts of a sum. None if a replay has tied it.
  std::vector<ClaimTerm> terms;
  /// These three are set by give_verdict.
  ClaimVerdict verdict = ClaimVerdict::unchecked;
  /// The rule of its worst error or warning.
  std::string rule;
  /// Why it is unchecked.
  std::string reason;
  std::optional<double> corrected;
  /// How the program was made to print `corrected`: "with waits added". Empty for an estimate.
  std::string_view corrected_by;
  /// gputrace's own cost may have moved it by 5% or more.
  bool is_slowed = false;
  /// An estimate without that cost, where one can be trusted.
  std::optional<double> untraced;
  CheckedWork work;
  /// Its index among all the run's claims, listed or not.
  std::size_t position = 0;

  /// From `verify`: the medians of what the program printed in its other runs.
  std::optional<double> alone;
  std::optional<double> rerun;
  std::optional<double> cold_cache;
  /// What those runs show that the verdict does not, or empty.
  std::string remark;

  /// Whether the number depends on a count of work that nothing has confirmed.
  [[nodiscard]] bool rests_on_its_count() const {
    return (work.count || is_rate || is_other || (is_ratio && basis == Basis::replay)) &&
           !work.has(CountCheck::Result::right);
  }
  /// The GPU's own time for the same work. A ratio has none.
  [[nodiscard]] std::optional<double> gpu_ms() const;
  [[nodiscard]] std::optional<double> share_of_peak() const {
    return work.peak && work.peak->value > 0 ? std::optional(value / work.peak->value)
                                             : std::nullopt;
  }
};

class ClaimCounts {
 public:
  std::size_t& operator[](ClaimVerdict verdict) {
    return counts_.at(static_cast<std::size_t>(verdict));
  }
  std::size_t operator[](ClaimVerdict verdict) const {
    return counts_.at(static_cast<std::size_t>(verdict));
  }
  [[nodiscard]] std::size_t total() const { return std::reduce(counts_.begin(), counts_.end()); }

 private:
  std::array<std::size_t, all_claim_verdicts.size()> counts_{};
};

/// Calls of a kernel, or copies of one kind.
struct CallTimes {
  /// Of the calls that were measured.
  std::vector<Nanos> lengths;
  /// The calls that sampling left out, and their estimated sum.
  std::size_t unsampled = 0;
  Nanos unsampled_length = 0;

  void add(const Activity& activity);
  void add(const CallTimes& other);
  [[nodiscard]] std::size_t count() const { return lengths.size() + unsampled; }
  [[nodiscard]] double total_ms() const {
    return std::accumulate(lengths.begin(), lengths.end(), static_cast<double>(unsampled_length)) /
           1e6;
  }
};

/// A kernel, or a kind of copy.
struct WorkSummary : CallTimes {
  std::string name;
  /// The program has timers, and this work is in none of them.
  bool is_untimed = false;
  bool is_opencl = false;
  /// The calls inside a timer, or all if there is no timer. A kernel's are keyed by Activity::size.
  std::map<std::uint32_t, CallTimes> timed;
};

struct Report {
  bool used_gpu = false;
  /// GPU times were switched off.
  bool order_only = false;
  /// The user asked for only part of the run.
  bool is_partial = false;
  std::vector<JobProcess> processes;
  std::vector<Gap> gaps;
  /// The most severe first.
  std::vector<Finding> findings;
  std::vector<Finding> suppressed;
  std::vector<TimerSummary> timers;
  /// In the order of the output. The counts include those that are past the list's limits.
  std::vector<JudgedClaim> claims;
  ClaimCounts claim_counts;
  /// The longest in total first.
  std::vector<WorkSummary> kernels;
  std::vector<WorkSummary> copies;
  std::vector<RangeSummary> ranges;
  /// `lines` and `sources` are filled only if an output needs them. `sources` has the source text
  /// of those lines and of the timers, by file and line.
  std::optional<std::vector<LineUse>> lines;
  std::map<std::string, std::map<int, std::string>> sources;
  /// While the timers ran.
  Conditions conditions;
  /// Empty unless an output needs it.
  Picture picture;
  /// Only from `verify`: how many runs of each kind gave numbers, by their keys in JSON.
  std::optional<std::map<std::string, std::size_t>> reruns;
};

/// Puts findings, work and ranges in the orders given above.
void sort_report(Report& report);

std::string_view name_of(Severity severity);
std::string_view name_of(TimerKind kind);
std::string_view name_of(ClaimVerdict verdict);
std::string_view name_of(Basis basis);
std::string_view kind_of(const JudgedClaim& claim);

/// "about 3540 FPS", or empty.
std::string corrected_text(const JudgedClaim& claim);

/// "refuted", or "refuted: 91 times too high" if the program has printed the true number.
std::string verdict_text(const JudgedClaim& claim);

/// Whether an added wait cures what the rule of this name finds.
bool is_cured_by_a_wait(std::string_view rule);

/// "bench.cu:38-42".
std::string label_of(const TimerSummary& timer);

/// Equal for findings that should be merged.
std::string key_of(const Finding& finding);

}  // namespace gputrace
