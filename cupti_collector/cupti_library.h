// CUPTI, opened at run time. It is never linked: an older copy that is loaded first breaks programs
// that bring their own.
#pragma once

#include <cupti.h>

#include <optional>
#include <string>

namespace gputrace::collector {

struct Cupti {
  decltype(cuptiSubscribe)* subscribe;
  decltype(cuptiUnsubscribe)* unsubscribe;
  decltype(cuptiGetResultString)* result_string;
  decltype(cuptiGetCallbackName)* callback_name;
  decltype(cuptiGetTimestamp)* timestamp;
  decltype(cuptiFinalize)* finalize;
  decltype(cuptiActivitySetAttribute)* set_attribute;
  decltype(cuptiActivityRegisterCallbacks)* register_callbacks;
  decltype(cuptiActivityEnable)* enable;
  decltype(cuptiActivityDisable)* disable;
  decltype(cuptiActivityFlushAll)* flush;
  decltype(cuptiActivityGetNextRecord)* next_record;
  decltype(cuptiActivityGetNumDroppedRecords)* dropped_records;
  /// Null in early releases of CUPTI 12.
  CUptiResult (*enable_driver_function)(CUpti_CallbackId, std::uint8_t);
};

/// Opens the copy that the user named, or else the first of: one that is already loaded, one in the
/// program's Python environment, one on the library path, and a toolkit's. On failure `problem`
/// says what was wrong.
std::optional<Cupti> open_cupti(int driver_version, std::string& problem);

}  // namespace gputrace::collector
