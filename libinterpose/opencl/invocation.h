// The table of intercepted OpenCL functions, and one call of one of them.
#pragma once

#include <CL/cl.h>

#include "libinterpose/loader/hooked_call.h"

namespace gputrace::interpose::opencl {

enum class Meaning : std::uint8_t {
  list_platforms,
  find_extension,
  overhead,
  create_queue_by_bits,
  create_queue_by_list,
  queue_info,
  context_info,
  /// Releases something that events keep alive.
  release_owner,
  wait_queue,
  create_user_event,
  retain_event,
  release_event,
  wait_events,
  event_info,
  read_timestamp,
  set_callback,
  kernel,
  /// A copy that reads or writes the program's own memory.
  host_copy,
  copy,
  fill,
  marker,
  barrier,
  other_command,
};

struct Entry {
  const char* name = nullptr;
  Meaning meaning{};
  Position wait_count = absent;
  Position event = absent;
  Position blocking = absent;
  /// Where a function that returns a handle puts its status.
  Position error = absent;
  Position text = absent;
  /// The position of a kernel's number of dimensions. Its offsets and then its sizes follow.
  Position dimensions = absent;
  /// The position of a transfer's size, or of the three sizes whose product that is.
  Position bytes = absent;
  Position region = absent;
  /// The name of its work in reports, unless that is a kernel's.
  const char* work = nullptr;
  trace::OverheadKind overhead = trace::OverheadKind::none;
};

inline constexpr auto entries = std::to_array<Entry>({
#define ROW(symbol, ...) {.name = symbol, .meaning = Meaning::__VA_ARGS__},
#include "libinterpose/opencl/entry_points.def"
});

struct Invocation : HookedCall<Word> {
  const Entry& entry;
};

/// The arguments of the clGet...Info functions.
struct InfoQuery {
  Word object;
  cl_uint name;
  std::size_t size;
  void* value;
  std::size_t* size_out;
};

inline InfoQuery info_query_of(const Invocation& call) {
  return {call.arguments[0], call.integer(1), call.arguments[2], call.pointer<void>(3),
          call.pointer<std::size_t>(4)};
}

/// The status of a function that returns one.
constexpr cl_int status_in(Word result) { return static_cast<cl_int>(result); }

/// Runs the function, and fills in the stack, times and status of `call`.
Word run_timed(Invocation& invocation, trace::Call& call, Recorder& recorder);

/// Runs the call and records what it means.
Word intercept(Invocation& invocation);

}  // namespace gputrace::interpose::opencl
