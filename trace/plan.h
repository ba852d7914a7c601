// What `gputrace verify` asks the interposer to do in a later run, and what it hears back.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "trace/records.h"

namespace gputrace::trace {

/// Names a call stack in a way that holds from one run of a program to the next. It leaves out the
/// files' names, which may be temporary.
class Fingerprint {
 public:
  /// Stands for every read of an OpenCL timestamp. It is odd, and stacks' fingerprints are even.
  static constexpr std::uint64_t any_timestamp_read = 1;

  /// Takes a return address within its module. Inlined calls share one, so a repeat is left out.
  void add_native(std::uint64_t address) {
    if (std::exchange(last_address_, address) != address) add(address);
  }
  void add_python(std::string_view function, int line) {
    for (const char c : function) add(static_cast<unsigned char>(c));
    add(static_cast<std::uint64_t>(line));
  }
  [[nodiscard]] std::uint64_t value() const { return hash_ << 1U; }

  /// Names one launch: the one after `earlier` others from the same stack, with as many blocks.
  static std::uint64_t of_launch(std::uint64_t stack, std::uint32_t blocks, std::uint32_t earlier) {
    Fingerprint launch;
    for (const std::uint64_t word : {stack, std::uint64_t{blocks}, std::uint64_t{earlier}})
      launch.add(word);
    return launch.value();
  }

 private:
  void add(std::uint64_t word) { hash_ = (hash_ ^ word ^ (hash_ >> 32U)) * 0x9e3779b97f4a7c15U; }

  std::uint64_t hash_ = 1;
  std::uint64_t last_address_ = 0;
};

/// The plan is an array of these, sorted by fingerprint.
struct PlannedPlace {
  std::uint64_t fingerprint = 0;
  /// The longest that a wait there may take.
  Nanos bound = 0;
  /// Bits of `action`.
  std::uint64_t actions = 0;
};

namespace action {
inline constexpr std::uint64_t wait = 1;
inline constexpr std::uint64_t flush_cache = 2;
/// These two are for a launch.
inline constexpr std::uint64_t read_counters = 4;
inline constexpr std::uint64_t sample_inputs = 8;
}  // namespace action

/// Saved traces hold these values.
enum class PlaceOutcome : std::uint8_t {
  done,
  /// A stream was being captured, so nothing was done that time.
  under_capture,
  /// The wait reached its bound, and the place was left alone from then on.
  timed_out,
  /// The cache could not be flushed.
  failed,
  never_reached,
};

/// Each process appends one for each outcome that a place has.
struct PlaceReport {
  std::uint64_t fingerprint = 0;
  PlaceOutcome outcome{};
};

/// The work that the hardware counted.
struct Counted {
  /// Zero if it is unknown.
  double amount = 0;
  /// The largest count that a program could reasonably claim for it.
  double most = 0;
};

/// Each process appends one for each planned launch that it makes.
struct LaunchReport {
  std::uint64_t fingerprint = 0;
  /// Zero unless the counters were read.
  Nanos length = 0;
  Counted bytes;
  Counted flops;
  /// The precision of most of its arithmetic.
  Precision precision{};
  /// It belongs to a matrix product, and a sample of one input is all zeros.
  bool has_zero_input = false;
  /// CUPTI's status, if the counters could not be read.
  std::int32_t status = 0;

  /// In place of a status of CUPTI's.
  static constexpr std::int32_t no_range_profiler = -1;
};

/// A file in the folder of originals: what was at a path before the program first changed it. The
/// path follows, and for one that was `moved` its new path. Each ends in a zero byte.
struct Original {
  static constexpr std::int64_t largest = std::int64_t{64} << 20U;
  /// Added to this file's name, it names the copy of one that was `kept`.
  static constexpr const char* copy_suffix = ".copy";
  enum class State : std::uint8_t { not_kept, absent, kept, folder, moved };

  Nanos noted_at = 0;
  std::int64_t modified_ns = 0;
  std::uint32_t mode = 0;
  State state = State::not_kept;
  /// It is being removed or renamed.
  bool is_leaving = false;
  /// If the path is a symbolic link, the change is to what that leads to.
  bool follows_link = false;
};

}  // namespace gputrace::trace
