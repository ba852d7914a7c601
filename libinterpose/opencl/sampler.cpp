#include "libinterpose/opencl/sampler.h"

#include <memory>
#include <mutex>

#include "libinterpose/process.h"
#include "libinterpose/sampling/repeats.h"
#include "libinterpose/verify/plan.h"
#include "libinterpose/window.h"

namespace gputrace::interpose::opencl::sampler {
namespace {

struct Sampler {
  std::mutex mutex;
  sampling::Repeats repeats;
};

constinit Sampler self;

}  // namespace

bool take_command(trace::Call& command, std::uint64_t form) {
  if (measures_every_kernel() || window::is_limited || verify::has_plan) return true;
  const trace::Nanos time = command.begin;
  const std::scoped_lock lock(self.mutex);
  command.holder = self.repeats.shape_of(form);
  self.repeats.expect(command, time);
  const bool is_measured = !self.repeats.is_settled();
  self.repeats.note(command, time, is_measured);
  return is_measured;
}

void measured(trace::Nanos busy) { self.repeats.add_device_time(1, busy); }

void forget_all() { std::construct_at(&self); }

}  // namespace gputrace::interpose::opencl::sampler
