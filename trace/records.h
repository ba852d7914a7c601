// The raw record format. It is private to one build: the reader refuses files of any other.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace gputrace::trace {

/// Nanoseconds on CLOCK_MONOTONIC.
using Nanos = std::int64_t;
/// A stream, event, context or graph as the program knows it.
using Handle = std::uint64_t;
/// Names a Text or a Stack record of the same file. Zero is "none".
using Id = std::uint32_t;

inline constexpr std::array<char, 8> file_magic{'g', 'p', 'u', 't', 'r', 'a', 'w', '\n'};
inline constexpr const char* file_suffix = ".raw";
/// Chunks are mapped, so they start on a page, and some machines have pages of this size.
inline constexpr std::size_t header_size = std::size_t{64} * 1024;
inline constexpr std::size_t chunk_size = std::size_t{64} * 1024;
inline constexpr std::size_t record_alignment = 8;

inline constexpr std::int32_t over_size_limit = -1;

/// A file is this header, padded to `header_size`, and then chunks that each have one writer.
struct FileHeader {
  std::array<char, 8> magic;
  std::array<char, 32> build;
  std::int32_t pid;
  /// The errno that stopped recording, or `over_size_limit`, or zero.
  std::int32_t write_error;
  /// Set when the process ran its exit handlers.
  std::uint32_t exited;
  /// Set once the process has more to record than clock reads.
  std::uint32_t has_gpu_records;
  /// When `write_error` was set. All calls that had ended by then were recorded.
  Nanos stopped_at;
};

// NOLINTNEXTLINE(performance-enum-size): Head is stored as one word, with no padding
enum class Type : std::uint16_t {
  end_of_chunk,
  thread,
  text,
  module,
  stack,
  python_stack,
  call,
  brief_call,
  clock_read,
  api_call,
  gpu_activity,
  command_times,
  overhead,
  notice,
  seen_value,
};

/// Stored last, so that a reader sees a record whole or not at all.
struct alignas(4) Head {
  Type type;
  /// In bytes, with the tail that follows the record but without padding.
  std::uint16_t size;
};

/// Names the thread that made the records after it in this chunk.
struct Thread {
  static constexpr Type type = Type::thread;
  Head head;
  std::uint32_t tid;
  /// The low half of pthread_self(), which is CUPTI's default name for a thread.
  std::uint32_t self;
  /// In a chunk's first record: when the writer left the chunk, if it holds nothing that later
  /// records depend on (see is_lasting). Otherwise zero.
  Nanos spent_at;
  /// Identifies the thread across runs, by its rank and by which child of which thread it is.
  std::uint64_t lineage;
};

/// The tail is the text.
struct Text {
  static constexpr Type type = Type::text;
  Head head;
  Id id;
};

/// An executable or a library. The tail is its path.
struct Module {
  static constexpr Type type = Type::module;
  Head head;
  Id id;
  /// Tells whether the file on disk is still the one that ran.
  std::int64_t modified_ns;
};

struct Frame {
  Id module;
  /// A return address and the start of its function, both relative to the module's load address.
  std::uint64_t address;
  std::uint64_t function;
};

/// The tail is an array of Frame, innermost first.
struct Stack {
  static constexpr Type type = Type::stack;
  Head head;
  Id id;
};

struct PythonFrame {
  /// The ids of Text records.
  Id file;
  Id function;
  std::int32_t line;
};

/// A native stack, continued by the Python frames that called it. Those are the tail.
struct PythonStack {
  static constexpr Type type = Type::python_stack;
  Head head;
  Id id;
  Id native;
};

// Saved traces hold the values of the enumerations and flags below, so new ones go at the end.

/// What a call means, whichever entry point it came through.
enum class Op : std::uint8_t {
  /// Later calls of this thread belong to context `object`.
  enter_context,
  destroy_context,
  /// `object` is the queue's context, unless it equals `queue`.
  create_queue,
  destroy_queue,
  create_event,
  /// Event `object` gains or loses a reference.
  retain_event,
  destroy_event,
  /// `object` stands for event `queue` until a callback, which waits for it, has run.
  watch_event,
  /// Work submitted to `queue`. If a cuBLAS matrix product submits it, `count` is the Precision of
  /// its inputs, and `object` of its first kernel is its floating-point operations.
  kernel,
  copy,
  memset,
  /// Work for which the device reports no times, such as a prefetch.
  other_work,
  /// Graph `object` is submitted to `queue`.
  launch_graph,
  /// Graph `object` holds `count` pieces of work. It was instantiated from graph `queue`.
  define_graph,
  /// Graph `queue` records, or waits for, event `object` after `count` pieces of its work.
  graph_records,
  graph_waits,
  /// Event `object` is placed in `queue`, or after everything in context `queue`.
  mark_queue,
  mark_context,
  /// `queue`, or all of context `queue`, is made to wait for event `object`.
  queue_waits,
  context_waits,
  /// The host waits, or polls if the call is flagged so.
  wait_queue,
  wait_event,
  wait_context,
  /// The time from event `queue` to event `object` is read.
  read_interval,
  /// One of the times of event `object` is read. `count` is a Timestamp, and `queue` what
  /// the read left in the program's variable.
  read_timestamp,
  /// A kernel's code could not be loaded. Text `object` is its name, if that is known.
  load_failed,
  /// The host spends time on set-up or allocation. `count` is the OverheadKind, and `object` the
  /// bytes of device memory that it asked for.
  overhead,
  /// An NVTX range, named by text `object`. `queue` tells it from others, or is zero for the
  /// thread's innermost.
  open_range,
  close_range,
  /// Only part of the run is recorded, and such a part begins.
  open_window,
  /// `queue` starts to be captured, into graph `object` if it is given, or ends up as that graph.
  begin_capture,
  end_capture,
  /// Comes before a thread's first call. Thread `queue` started it at time `object`.
  thread_started,
  /// A function was called whose effect is not known. Only its beginning is seen.
  unknown_call,
  /// Context `object` is made as a part of context `queue`, as a green context is.
  nest_context,
  /// The thread's next copy is ordered against all work of context `object`.
  peer_context,
  /// The next `graph_records` or `graph_waits` of graph `queue` is about its node `object`.
  graph_node,
  /// Graph `object`, which is not an executable one, is destroyed.
  destroy_graph,
};

enum class Timestamp : std::uint8_t { queued, submitted, started, ended };

/// A type of arithmetic. Each GPU has a peak for each.
enum class Precision : std::uint8_t { none, other, fp64, fp32, tf32, bf16, fp16, fp8, int8, fp4 };

/// What a call that neither submits nor waits is for.
enum class OverheadKind : std::uint8_t {
  none,
  context,
  module,
  jit,
  allocation,
  /// Managed memory moves to the device, while a kernel stands still.
  migration,
  /// Time taken by gputrace or by CUPTI.
  stall,
  /// A graph is captured and instantiated. No record has it: the launcher tells it from the calls.
  graph,
};

/// Bits of Call::flags.
namespace flag {
/// The call was captured into a graph and executed nothing.
inline constexpr std::uint16_t captured = 1U << 0U;
/// The call asked whether work was done and did not wait for it.
inline constexpr std::uint16_t poll = 1U << 1U;
/// The call returned only after the queue's earlier work was done.
inline constexpr std::uint16_t drains_queue = 1U << 2U;
/// The call returned only after its own work was done.
inline constexpr std::uint16_t blocking = 1U << 3U;
/// The queue does not order itself against the legacy default stream.
inline constexpr std::uint16_t independent = 1U << 4U;
/// The event keeps no time.
inline constexpr std::uint16_t untimed = 1U << 5U;
/// Some of a graph's work is unordered against this node, or `count` is only a lower bound.
inline constexpr std::uint16_t inexact = 1U << 6U;
/// An OpenCL call. A command's `object` is the event that the program asked for, its `count` finds
/// its CommandTimes, and the `queue_waits` calls just before it are its wait list. If it was
/// rejected, `object` is the text that names it.
inline constexpr std::uint16_t opencl = 1U << 7U;
/// The queue runs its commands in any order.
inline constexpr std::uint16_t unordered = 1U << 8U;
/// Even in such a queue, the command follows all earlier ones, or precedes all later ones.
inline constexpr std::uint16_t follows_all = 1U << 9U;
inline constexpr std::uint16_t precedes_all = 1U << 10U;
/// The call that waits is one that frees memory.
inline constexpr std::uint16_t frees = 1U << 11U;
/// A node that the graph already has gets another event.
inline constexpr std::uint16_t replaces = 1U << 12U;
/// Sampling left the work's GPU times out.
inline constexpr std::uint16_t unsampled = 1U << 13U;
/// CUPTI was only paused then, which still costs the call some time.
inline constexpr std::uint16_t paused = 1U << 14U;
/// The thread's first work since CUPTI resumed. If that was inside a call to the runtime, CUPTI has
/// no record of the call.
inline constexpr std::uint16_t resumed = 1U << 15U;
}  // namespace flag

/// Values of Call::queue for CUDA's two default streams.
inline constexpr Handle legacy_queue = 1;
inline constexpr Handle per_thread_queue = 2;

/// One intercepted call.
struct Call {
  static constexpr Type type = Type::call;
  Head head;
  Id stack;
  Nanos begin;
  Nanos end;
  Handle queue;
  Handle object;
  Op op;
  std::uint16_t flags;
  /// The API's own status code. Zero is success.
  std::int16_t status;
  /// For a call that makes an event, identifies the variable that receives the handle. For other
  /// work it is the shape: a number for one kernel at about one size. Zero is unknown.
  std::uint16_t holder;
  std::uint32_t count;
  /// What a read of an interval left in the program's variable, even if it failed.
  float milliseconds;
};

/// A Call whose other fields are zero, as those of nearly all launches and waits are.
struct BriefCall {
  static constexpr Type type = Type::brief_call;
  Head head;
  Id stack;
  Nanos begin;
  Handle queue;
  std::uint32_t length : 24;
  Op op : 8;
  std::uint16_t flags;
  std::uint16_t holder;

  static constexpr std::uint32_t longest = (1U << 24U) - 1;
};

constexpr bool is_brief(const Call& call) {
  return call.object == 0 && call.status == 0 && call.count == 0 && call.milliseconds == 0 &&
         call.end >= call.begin && call.end - call.begin <= BriefCall::longest;
}

/// A program that only prepares to use a GPU, or looks for one, has not used it.
constexpr bool uses_gpu(const Call& call) { return call.op < Op::overhead; }

/// Whether later calls cannot be understood without this one, however much is left out between.
constexpr bool has_lasting_effect(Op op) {
  constexpr std::array lasting{Op::enter_context, Op::destroy_context, Op::create_queue,
                               Op::destroy_queue, Op::define_graph,    Op::graph_records,
                               Op::graph_waits,   Op::nest_context,    Op::graph_node,
                               Op::destroy_graph};
  return std::ranges::find(lasting, op) != lasting.end();
}

/// The same for any record.
template <class Record>
constexpr bool is_lasting(const Record& record) {
  if constexpr (requires { record.op; }) return has_lasting_effect(record.op);
  constexpr std::array passing{Type::clock_read,    Type::api_call, Type::gpu_activity,
                               Type::command_times, Type::overhead, Type::seen_value};
  return std::ranges::find(passing, Record::type) == passing.end();
}

constexpr std::uint16_t holder_at(std::uintptr_t address) {
  return static_cast<std::uint16_t>(address / sizeof(Handle));
}

/// Bits of ClockRead::flags.
namespace clock_flag {
/// The clock counts CPU time.
inline constexpr std::uint8_t cpu_time = 1U << 0U;
/// The value is more likely a date or a deadline than part of a timer: it has whole seconds only,
/// or was turned into a calendar date, or the interpreter read it for internal use.
inline constexpr std::uint8_t incidental = 1U << 1U;
/// Earlier reads at the same place, since the last GPU call, were left out.
inline constexpr std::uint8_t follows_omitted = 1U << 2U;
}  // namespace clock_flag

/// The program read a host clock.
struct ClockRead {
  static constexpr Type type = Type::clock_read;
  Head head;
  Id stack;
  Nanos time;
  /// What the program got, in nanoseconds.
  std::int64_t value;
  /// A clockid_t.
  std::int32_t clock;
  std::uint8_t flags;
};

/// What the program did with a float.
enum class ValueUse : std::uint8_t {
  /// It formatted or rounded `value` to `operand` decimals, as "%.2f" does.
  to_decimals,
  /// The same to `operand` significant digits, as "%g" does.
  to_digits,
  /// It divided `value` by `operand`.
  divided,
};

/// A float at its full precision.
struct SeenValue {
  static constexpr Type type = Type::seen_value;
  Head head;
  ValueUse use;
  Nanos time;
  double value;
  double operand;
};

/// CUPTI's view of a submitting call. Its thread and time find the Call, and its correlation id
/// finds the activities.
struct ApiCall {
  static constexpr Type type = Type::api_call;
  Head head;
  std::uint32_t correlation;
  /// Thread::self or Thread::tid, as CUPTI is set.
  std::uint32_t thread;
  /// Zero for a driver call, which lies within the Call. For a runtime call, which encloses the
  /// Call, half of its duration in nanoseconds.
  std::uint32_t reach;
  Nanos middle;
};

enum class ActivityKind : std::uint8_t { kernel, copy, memset };

/// Something that the GPU did. The times are zero when they are unknown.
struct GpuActivity {
  static constexpr Type type = Type::gpu_activity;
  Head head;
  std::uint32_t correlation;
  Nanos start;
  Nanos end;
  Id name;
  ActivityKind kind;
  /// A copy from or to pageable memory.
  bool is_pageable;
  /// A kernel's blocks, or a transfer's bytes.
  std::uint32_t size;
};

constexpr std::uint32_t saturated(std::uint64_t size) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(size, UINT32_MAX));
}

/// An OpenCL command that has ended. Its times are on its device's clock, or zero if unknown.
struct CommandTimes {
  static constexpr Type type = Type::command_times;
  Head head;
  std::uint32_t command;
  std::uint64_t queued;
  std::uint64_t start;
  std::uint64_t end;
  Id name;
  /// Negative if the command failed.
  std::int16_t status;
  std::uint8_t device;
  ActivityKind kind;
  /// A kernel's work-items, or a transfer's bytes. Zero if it is unknown.
  std::uint32_t size;
};

/// Set-up or a stall that CUPTI saw inside the driver.
struct DriverOverhead {
  static constexpr Type type = Type::overhead;
  Head head;
  /// As in ApiCall, or zero if it holds up every thread.
  std::uint32_t thread;
  Nanos start;
  Nanos end;
  OverheadKind kind;
};

enum class NoticeKind : std::uint8_t {
  /// The program tried to open the CUDA driver.
  driver_wanted,
  /// The program found it.
  driver_found,
  /// cuInit returned `value`.
  driver_started,
  /// Only in older saved traces: this unknown function was looked up, and its calls were not seen.
  unknown_entry_point,
  cupti_disabled,
  /// `value` is the driver's version if CUPTI 12 is too old for a GPU, and otherwise zero.
  cupti_missing,
  /// This CUPTI function failed with `value`.
  cupti_error,
  /// Another tool holds CUPTI.
  cupti_busy,
  /// CUPTI dropped `value` records.
  cupti_dropped,
  /// The program used CUPTI itself.
  cupti_handed_over,
  /// The text is the version of an interpreter whose frames cannot be read.
  unknown_python,
  /// The program tried to open an OpenCL loader, and found one.
  opencl_wanted,
  opencl_found,
  /// The loader has no platform. clGetPlatformIDs returned `value`.
  no_platform,
  /// CUDA_LAUNCH_BLOCKING is set.
  launch_blocking,
  /// The process is rank `value`. The text is the size of its job.
  rank,
  /// Only part of the run is to be recorded.
  partial,
  /// The process uses device `value`. The text is its compute capability's two numbers, its
  /// multiprocessors, its highest clock rate in kHz, its memory's clock rate and width in bits, and
  /// the bytes in its L2.
  device,
  /// This function was called, and its effect is not known. Each call is an Op::unknown_call.
  unknown_called,
  /// This library was loaded into a namespace of its own, which no hook reaches.
  other_namespace,
  /// The calls of this function could not be led to a hook.
  not_hooked,
  /// An OpenCL queue was made on a device whose vendor has the id `value`.
  opencl_vendor,
  /// The text is the version of an interpreter whose formatting and division cannot be watched.
  unknown_python_values,
  /// The driver was started, and no hook saw that.
  driver_unseen,
};

/// A fact about the recording itself. The tail is text.
struct Notice {
  static constexpr Type type = Type::notice;
  Head head;
  NoticeKind kind;
  std::int64_t value;
};

/// An entry in the list of written files. The file's path follows it.
struct WrittenFile {
  /// Special values of `offset`: a file was renamed to this path, or the process listed too many.
  static constexpr std::int64_t renamed = -1;
  static constexpr std::int64_t too_many = -2;
  static constexpr std::uint32_t most_for_each_process = 50'000;

  std::uint64_t device;
  std::uint64_t inode;
  /// Its size when it was opened.
  std::int64_t offset;
  std::uint64_t path_length;
};

constexpr std::size_t padded(std::size_t size) {
  return (size + record_alignment - 1) & ~(record_alignment - 1);
}

}  // namespace gputrace::trace
