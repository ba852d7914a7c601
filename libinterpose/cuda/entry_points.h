// The table of intercepted driver functions, as data.
#pragma once

#include <array>
#include <cstdint>

#include "libinterpose/loader/hooked_call.h"

namespace gputrace::interpose::cuda {

using trace::OverheadKind;

enum class Meaning : std::uint8_t {
  start_driver,
  start_profiler,
  stop_profiler,
  get_proc_address,
  retain_primary,
  create_context,
  create_green_context,
  release_primary,
  reset_primary,
  destroy_context,
  create_stream,
  destroy_stream,
  change_capture,
  create_event,
  destroy_event,
  record_event,
  record_context_event,
  elapsed_time,
  stream_waits,
  context_waits,
  /// Writes and waits for several values.
  batch_of_values,
  wait_context,
  wait_stream,
  poll_stream,
  wait_event,
  poll_event,
  free_memory,
  host_function,
  stream_callback,
  launch,
  launch_configured,
  load_kernel,
  /// Loads the code that its second argument points to.
  load_image,
  allocate_managed,
  /// Only the time that it takes matters.
  overhead,
  launch_graph,
  instantiate_graph,
  update_graph,
  /// These change one node of an executable graph.
  set_recorded_event,
  set_awaited_event,
  set_child_graph,
  set_node,
  destroy_graph,
  copy,
  copy_2d,
  copy_3d,
  copy_peer,
  copy_3d_peer,
  memset,
  other_work,
  ignored,
  /// Its effect cannot be told, so it counts as an unknown call.
  unmodelled,
  cupti_subscribe,
  cupti_subscribe_v2,
  cupti_unsubscribe,
  cupti_finalize,
  cupti_set_buffers,
  cupti_set_clock,
  cupti_enable,
  cupti_enable_function,
  cupti_disable,
  cupti_flush,
  cupti_configure,
  /// Of the activity API that takes a subscriber, which must not be mixed with the older one.
  cupti_v2,
};

struct Entry {
  const char* name = nullptr;
  Meaning meaning{};
  /// The arguments that become trace::Call::queue and trace::Call::object.
  Position stream = absent;
  Position object = absent;
  Position flags = absent;
  Position target = absent;
  Position source = absent;
  /// A transfer's number of elements, an allocation's bytes, or the first of a launch's six
  /// dimensions.
  Position size = absent;
  /// A green context that the call acts on.
  Position green = absent;
  OverheadKind overhead = OverheadKind::none;
  bool per_thread = false;

  [[nodiscard]] constexpr bool submits() const {
    return meaning == Meaning::launch || meaning == Meaning::launch_configured ||
           meaning == Meaning::launch_graph ||
           (meaning >= Meaning::copy && meaning <= Meaning::memset);
  }
  [[nodiscard]] constexpr bool is_cupti() const { return meaning >= Meaning::cupti_subscribe; }
};

inline constexpr auto entries = std::to_array<Entry>({
#define ROW(symbol, ...) {.name = symbol, .meaning = Meaning::__VA_ARGS__},
#include "libinterpose/cuda/entry_points.def"
});

}  // namespace gputrace::interpose::cuda
