#include "cupti_collector/session.h"

#include <algorithm>
#include <array>

namespace gputrace::collector {
namespace {

constexpr std::array work_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
/// Beyond the ids of any CUPTI so far. Going by name also covers functions newer than the header.
constexpr CUpti_CallbackId callback_id_limit = 2048;

bool submits_work(std::string_view function) {
  constexpr std::array families{"cuLaunch", "cuGraphLaunch", "cuMemcpy", "cuMemset"};
  return std::ranges::any_of(families,
                             [&](const char* name) { return function.starts_with(name); });
}

void ignore_callback(void* /*data*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
                     const void* /*details*/) {}

}  // namespace

Session::Session(const Cupti& cupti, ActivityWriter& writer) : cupti_(cupti), writer_(writer) {
  instance = this;
}

bool Session::start() {
  // Subscribing is how to ask whether another tool holds CUPTI. Recording needs no subscription.
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult subscribed = cupti_.subscribe(&subscriber, ignore_callback, nullptr);
  if (subscribed == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    writer_.notice(trace::NoticeKind::cupti_busy);
    return false;
  }
  if (!check(subscribed, "cuptiSubscribe")) return false;
  cupti_.unsubscribe(subscriber);

  std::uint8_t zeroed = 1;
  std::size_t size = sizeof zeroed;
  cupti_.set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed);
  return check(cupti_.set_thread_id_type(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM),
               "cuptiSetThreadIdType") &&
         check(cupti_.register_callbacks(lend_buffer, read_buffer),
               "cuptiActivityRegisterCallbacks") &&
         std::ranges::all_of(work_kinds,
                             [this](CUpti_ActivityKind kind) {
                               return check(cupti_.enable(kind), "cuptiActivityEnable");
                             }) &&
         enable_submitting_calls();
}

bool Session::flush() {
  if (has_failed_ || !buffers_.any_lent()) return true;
  // A forced flush would return running kernels without their times, and never again.
  return !check(cupti_.flush(0), "cuptiActivityFlushAll") || !buffers_.any_lent();
}

bool Session::check(CUptiResult result, const char* what) {
  if (result == CUPTI_SUCCESS) return true;
  const char* name = "an unknown error";
  cupti_.result_string(result, &name);
  writer_.notice(trace::NoticeKind::cupti_error, result, std::string(what) + " returned " + name);
  has_failed_ = true;
  return false;
}

bool Session::enable_submitting_calls() {
  if (cupti_.enable_driver_function == nullptr) {
    return check(cupti_.enable(CUPTI_ACTIVITY_KIND_DRIVER), "cuptiActivityEnable");
  }
  for (CUpti_CallbackId id = 1; id < callback_id_limit; ++id) {
    const char* name = nullptr;
    if (cupti_.callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS &&
        name != nullptr && submits_work(name)) {
      cupti_.enable_driver_function(id, 1);
    }
  }
  return true;
}

void Session::lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = instance->buffers_.lend();
  *size = *buffer != nullptr ? BufferPool::buffer_size : 0;
  *most_records = 0;
}

void Session::read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t used) {
  if (buffer == nullptr) return;
  instance->writer_.write_buffer(instance->cupti_, buffer, used);
  instance->buffers_.take_back(buffer, used);
}

}  // namespace gputrace::collector
