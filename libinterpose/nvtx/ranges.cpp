// NVTX's ranges. NVTX is compiled into the program, and asks the library that a variable names to
// fill in its table of functions.
//
// No domains are created, so all ranges are in the default one, and libraries that describe their
// work in detail only for a profiler go on as they would alone.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cwchar>
#include <mutex>
#include <set>
#include <string>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/cuda/collector_link.h"
#include "libinterpose/export.h"
#include "libinterpose/recorder.h"
#include "libinterpose/window.h"

// These are glibc's. In a conda environment, <iconv.h> would lead to another library's.
extern "C" {
void* iconv_open(const char* to, const char* from);
std::size_t iconv(void* converter, char** from, std::size_t* unread, char** to, std::size_t* room);
int iconv_close(void* converter);
}

namespace gputrace::interpose {
namespace {

/// What a push and a pop return when no tool is there.
constexpr int no_depth = -2;
constexpr nvtxRangeId_t innermost = 0;

std::string text_of(const char* name) { return name != nullptr ? name : ""; }

std::string text_of(const wchar_t* name) {
  std::size_t unread = name != nullptr ? std::wcslen(name) * sizeof(wchar_t) : 0;
  std::string text(unread, '\0');
  std::size_t room = text.size();
  char* from = reinterpret_cast<char*>(const_cast<wchar_t*>(name));
  char* to = text.data();
  void* const converter = iconv_open("UTF-8", "WCHAR_T");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  return text.substr(0, text.size() - room);
}

std::string text_of(const nvtxEventAttributes_t* range) {
  if (range == nullptr || range->messageType == NVTX_MESSAGE_UNKNOWN) return {};
  // A registered string's handle is the address of its text.
  return range->messageType == NVTX_MESSAGE_TYPE_UNICODE ? text_of(range->message.unicode)
                                                         : text_of(range->message.ascii);
}

/// Returns whether the range opens the window.
bool open_range(const std::string& name, nvtxRangeId_t id) {
  const bool opens_window = window::is_capture_range(name);
  if (opens_window) window::enter_range();
  const Recorder recorder;
  if (!recorder.is_in_window()) return opens_window;
  if (opens_window) cuda::follow_window(recorder);
  const trace::Id text = recorder->stacks.text_id(name, recorder->writer);
  const trace::Nanos time = now();
  recorder->writer.append(trace::Call{
      .begin = time, .end = time, .queue = id, .object = text, .op = trace::Op::open_range});
  return opens_window;
}

void close_range(nvtxRangeId_t id, bool closes_window) {
  if (const Recorder recorder; recorder.is_in_window()) {
    const trace::Nanos time = now();
    recorder->writer.append(
        trace::Call{.begin = time, .end = time, .queue = id, .op = trace::Op::close_range});
  }
  if (closes_window) window::leave_range();
}

/// A bit for each of the thread's pushed ranges, the innermost lowest: whether it opened the
/// window.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint64_t openers = 0;

template <class Name>
int push(Name name) {
  openers = 2 * openers + (open_range(text_of(name), innermost) ? 1 : 0);
  return no_depth;
}

int pop() {
  close_range(innermost, openers % 2 == 1);
  openers /= 2;
  return no_depth;
}

std::atomic<nvtxRangeId_t> last_id = 0;

/// The program's id is twice the trace's, and odd if the range opened the window.
template <class Name>
nvtxRangeId_t start(Name name) {
  const nvtxRangeId_t id = ++last_id;
  return 2 * id + (open_range(text_of(name), id) ? 1 : 0);
}

void end(nvtxRangeId_t id) {
  if (id / 2 != innermost) close_range(id / 2, id % 2 == 1);
}

template <class Name>
const char* register_string(Name name) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return texts.insert(text_of(name)).first->c_str();
}

template <auto function, class... Parameters>
auto in_any_domain(nvtxDomainHandle_t /*domain*/, Parameters... parameters) {
  return function(parameters...);
}

class Table {
 public:
  Table(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &slots_, &size_) == 0) size_ = 0;
  }

  template <class Result, class... Parameters>
  void set(unsigned id, Result (*function)(Parameters...)) const {
    if (id < size_ && slots_[id] != nullptr)
      *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable slots_ = nullptr;
  unsigned size_ = 0;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX's name
GPUTRACE_HOOK int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  using Attributes = const nvtxEventAttributes_t*;
  const auto* const callbacks =
      static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;

  const Table core(*callbacks, NVTX_CB_MODULE_CORE);
  core.set(NVTX_CBID_CORE_RangePushA, &push<const char*>);
  core.set(NVTX_CBID_CORE_RangePushW, &push<const wchar_t*>);
  core.set(NVTX_CBID_CORE_RangePushEx, &push<Attributes>);
  core.set(NVTX_CBID_CORE_RangePop, &pop);
  core.set(NVTX_CBID_CORE_RangeStartA, &start<const char*>);
  core.set(NVTX_CBID_CORE_RangeStartW, &start<const wchar_t*>);
  core.set(NVTX_CBID_CORE_RangeStartEx, &start<Attributes>);
  core.set(NVTX_CBID_CORE_RangeEnd, &end);

  const Table domains(*callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, &in_any_domain<push<Attributes>, Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, &in_any_domain<pop>);
  domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, &in_any_domain<start<Attributes>, Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, &in_any_domain<end, nvtxRangeId_t>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA,
              &in_any_domain<register_string<const char*>, const char*>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringW,
              &in_any_domain<register_string<const wchar_t*>, const wchar_t*>);
  return 1;
}

}  // namespace gputrace::interpose
