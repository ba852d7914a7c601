// CUPTI, opened at run time. It is never linked: an older copy that is loaded first breaks programs
// that bring their own.
#pragma once

#include <cupti.h>

#include <bitset>
#include <optional>
#include <string>

#include "trace/collector.h"

namespace gputrace::collector {

struct Cupti {
  void* library;
  decltype(cuptiSubscribe)* subscribe;
  decltype(cuptiUnsubscribe)* unsubscribe;
  decltype(cuptiGetResultString)* result_string;
  decltype(cuptiGetCallbackName)* callback_name;
  decltype(cuptiGetTimestamp)* timestamp;
  decltype(cuptiActivitySetAttribute)* set_attribute;
  decltype(cuptiActivityRegisterCallbacks)* register_callbacks;
  decltype(cuptiActivityEnable)* enable;
  decltype(cuptiActivityDisable)* disable;
  decltype(cuptiActivityFlushAll)* flush;
  decltype(cuptiActivityGetNextRecord)* next_record;
  decltype(cuptiActivityGetNumDroppedRecords)* dropped_records;
  decltype(cuptiActivityConfigureUnifiedMemoryCounter)* configure_managed_memory;
  /// Null if it is not safe to attach again afterwards.
  decltype(cuptiFinalize)* finalize;
  /// Whether `disable` is known not to deadlock.
  bool can_pause;
  /// Null in early releases of CUPTI 12.
  CUptiResult (*enable_driver_function)(CUpti_CallbackId, std::uint8_t);

  /// One bit for each function id, with room for functions that are newer than the header.
  using Functions = std::bitset<2048>;
  Functions driver_submits;
  Functions runtime_submits;
};

/// Opens the copy that the program is using or the user named, or else the first of: one that is
/// already loaded, one in the program's Python environment, one on the library path, and a
/// toolkit's. On failure `problem` says what was wrong.
void* find_library(const trace::CollectorHost& host, const char* named, std::string& problem);

/// The same, with the functions that recording needs.
std::optional<Cupti> open_cupti(const trace::CollectorHost& host, std::string& problem);

}  // namespace gputrace::collector
