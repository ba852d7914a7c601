#include "libinterpose/opencl/queues.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "libinterpose/loader/real.h"
#include "libinterpose/opencl/device_times.h"
#include "libinterpose/opencl/runtime.h"
#include "libinterpose/process.h"

namespace gputrace::interpose::opencl {
namespace {

constexpr Position device_position = 1;
constexpr Position properties_position = 2;
constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;

/// Names and values in turn, and then a zero. Empty for a null list.
using Properties = std::vector<cl_queue_properties>;

struct Queue {
  QueueFacts facts;
  bool hides_profiling = false;
  Properties given;
};

/// An entry stays until its handle is reused, since events outlive their queue.
struct Table {
  std::mutex mutex;
  std::unordered_map<Word, Queue> queues;
  std::vector<Word> devices;
};

std::atomic<bool> any_hides_profiling = false;

Table& table() {
  static Table& only = *new Table;
  return only;
}

template <class Value>
Value look_up(Word handle, Value Queue::* field) {
  const std::scoped_lock lock(table().mutex);
  const auto found = table().queues.find(handle);
  return found != table().queues.end() ? found->second.*field : Value{};
}

void remember(Word handle, Word device, Queue queue) {
  auto& [mutex, queues, devices] = table();
  const std::scoped_lock lock(mutex);
  if (std::ranges::count(devices, device) == 0) devices.push_back(device);
  queue.facts.device =
      static_cast<std::uint8_t>(std::ranges::find(devices, device) - devices.begin());
  if (queue.hides_profiling) any_hides_profiling = true;
  queues[handle] = std::move(queue);
}

Properties copy_of(const cl_queue_properties* list) {
  if (list == nullptr) return {};
  const cl_queue_properties* end = list;
  while (*end != 0) end += 2;
  return {list, end + 1};
}

/// The value of CL_QUEUE_PROPERTIES, which is added if the list lacks it.
cl_queue_properties& bits_in(Properties& list) {
  if (list.empty()) list.push_back(0);
  std::size_t i = 0;
  while (list[i] != 0 && list[i] != CL_QUEUE_PROPERTIES) i += 2;
  if (list[i] == 0) list.insert(list.end() - 1, {CL_QUEUE_PROPERTIES, 0});
  return list[i + 1];
}

Word answer_with_given_list(Invocation invocation, Recorder& recorder) {
  const auto [queue, name, size, value, size_out] = info_query_of(invocation);
  // Run the query without a buffer, only to learn whether the runtime supports it.
  invocation.arguments[2] = invocation.arguments[3] = 0;
  const Word result = invocation.run(recorder);
  if (status_in(result) != CL_SUCCESS) return result;
  const Properties given = look_up(queue, &Queue::given);
  const std::size_t needed = given.size() * sizeof(cl_queue_properties);
  if (size_out != nullptr) *size_out = needed;
  if (value != nullptr && size < needed) return static_cast<Word>(CL_INVALID_VALUE);
  if (value != nullptr && needed > 0) std::memcpy(value, given.data(), needed);
  return result;
}

}  // namespace

Word create_queue(Invocation& invocation, Recorder& recorder) {
  const bool takes_list = invocation.entry.meaning == Meaning::create_queue_by_list;
  Queue queue;
  if (takes_list)
    queue.given = copy_of(invocation.pointer<cl_queue_properties>(properties_position));
  Properties changed = queue.given;
  const cl_queue_properties bits =
      takes_list ? bits_in(changed) : invocation.arguments[properties_position];
  bits_in(changed) |= profiling;

  const bool is_wanted = !is_order_only() && (bits & CL_QUEUE_ON_DEVICE) == 0;
  trace::Call call{.op = trace::Op::overhead,
                   .count = static_cast<std::uint32_t>(trace::OverheadKind::context)};
  Word result = 0;
  if (is_wanted && (bits & profiling) == 0) {
    Invocation profiled = invocation;
    profiled.arguments[properties_position] =
        takes_list ? reinterpret_cast<Word>(changed.data()) : bits | profiling;
    result = run_timed(profiled, call, recorder);
    queue.hides_profiling = result != 0;
  }
  if (result == 0) result = run_timed(invocation, call, recorder);
  if (result == 0) return result;
  recorder.write(call);

  queue.facts.is_measured = is_wanted && (queue.hides_profiling || (bits & profiling) != 0);
  remember(result, invocation.arguments[device_position], std::move(queue));
  call = {.begin = call.end,
          .end = call.end,
          .queue = result,
          .op = trace::Op::create_queue,
          .flags = trace::flag::opencl};
  if ((bits & profiling) == 0) call.flags |= trace::flag::untimed;
  if ((bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) call.flags |= trace::flag::unordered;
  recorder.write(call);
  if (is_order_only()) recorder->writer.notice(trace::NoticeKind::cupti_disabled);
  const KeepDlerror kept;
  describe_process(recorder->writer);
  if (cl_uint vendor = 0;
      runtime::device_info(invocation.pointer<_cl_device_id>(device_position),
                           cl_device_info{CL_DEVICE_VENDOR_ID}, sizeof vendor, &vendor, nullptr))
    recorder->writer.notice(trace::NoticeKind::opencl_vendor, vendor);
  drain_device_times_at_exit();
  return result;
}

Word queue_info(const Invocation& invocation, Recorder& recorder) {
  const InfoQuery query = info_query_of(invocation);
  if (query.name == CL_QUEUE_REFERENCE_COUNT) collect_all_device_times(recorder);
  if (!look_up(query.object, &Queue::hides_profiling)) return invocation.run(recorder);
  if (query.name == CL_QUEUE_PROPERTIES_ARRAY) return answer_with_given_list(invocation, recorder);
  const Word result = invocation.run(recorder);
  if (query.name == CL_QUEUE_PROPERTIES && status_in(result) == CL_SUCCESS &&
      query.value != nullptr) {
    *static_cast<cl_command_queue_properties*>(query.value) &= ~profiling;
  }
  return result;
}

QueueFacts facts_of(Word queue) { return look_up(queue, &Queue::facts); }

bool has_hidden_times(cl_event event) {
  Word queue = 0;
  return any_hides_profiling && event != nullptr &&
         runtime::event_info(event, cl_event_info{CL_EVENT_COMMAND_QUEUE}, sizeof queue, &queue,
                             nullptr) &&
         look_up(queue, &Queue::hides_profiling);
}

}  // namespace gputrace::interpose::opencl
