// What a GPU can do at its highest clock rate, from its attributes and a table by architecture.
#pragma once

#include <span>

#include "launcher/counts/check.h"
#include "launcher/output/label.h"
#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

/// All rates are per second.
class Peaks {
 public:
  explicit Peaks(std::span<const Timeline* const> timelines);

  /// The sum over all the job's devices. This and the next two are zero if some device is unknown.
  [[nodiscard]] double memory() const;
  /// Absolute limits: FLOPs on sparse matrices of the narrowest type, and bytes from shared memory.
  [[nodiscard]] double any_flops() const;
  [[nodiscard]] double any_bytes() const;

  /// Whether the job has one device, so that a rate is surely that one's.
  [[nodiscard]] bool is_one_device() const { return devices_.size() == 1 && job_size_ == 1; }

  /// For runs that reach `rate`. `counted` is the type that the counters saw, if they did.
  [[nodiscard]] std::optional<Peak> for_flops(std::span<const MeasuredRun> runs, double rate,
                                              const Label& label, trace::Precision counted) const;
  [[nodiscard]] std::optional<Peak> for_bytes(std::span<const MeasuredRun> runs, double rate,
                                              const Label& label) const;

 private:
  [[nodiscard]] double sum_of(double (*of_one)(const Device&, trace::Precision),
                              trace::Precision precision = {}) const;

  std::vector<Device> devices_;
  int job_size_ = 1;
};

}  // namespace gputrace
