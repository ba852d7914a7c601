#include "cupti_collector/cupti_library.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

#include "trace/cupti_places.h"
#include "trace/environment.h"

namespace gputrace::collector {
namespace {

/// CUPTI 12.8. Earlier versions are known to crash if graphs exist when they attach again.
constexpr std::uint32_t oldest_version_to_detach = 26;
/// CUPTI 13.1. Detaching has not been tested with this version or later ones.
constexpr std::uint32_t first_version_not_to_detach = 130100;
/// CUPTI 13.0 Update 1, which fixed a deadlock in disabling kernel records.
constexpr std::uint32_t oldest_version_to_pause = 130001;

/// The folders in which pip and toolkits put CUPTI, judging by the libraries that are loaded.
std::vector<std::string> folders_of_the_program() {
  std::vector<std::string> folders;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* result) {
        auto& found = *static_cast<std::vector<std::string>*>(result);
        const auto add = [&](const std::string& folder) {
          if (std::ranges::find(found, folder) == found.end()) found.push_back(folder);
        };
        const std::string path = module->dlpi_name;
        constexpr std::string_view packages = "-packages/";
        if (const std::size_t at = path.rfind(packages); at != std::string::npos) {
          std::ranges::for_each(trace::cupti_folders_in(path.substr(0, at + packages.size())), add);
        } else if (const std::size_t name = path.rfind("/libcudart."); name != std::string::npos) {
          add(path.substr(0, name + 1));
        }
        return 0;
      },
      &folders);
  return folders;
}

std::vector<std::string> folders_to_search() {
  std::vector<std::string> folders = folders_of_the_program();
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&folders_to_search), &self);
  const std::string_view own = self.dli_fname;
  std::ranges::copy(trace::cupti_folders(own.substr(0, own.rfind('/'))),
                    std::back_inserter(folders));
  return folders;
}

Cupti::Functions submitting_functions(const Cupti& cupti, CUpti_CallbackDomain api) {
  constexpr std::array families{"Launch", "Memcpy", "Memset", "FabricCpy"};
  Cupti::Functions found;
  for (CUpti_CallbackId id = 1; id < found.size(); ++id) {
    const char* name = nullptr;
    if (cupti.callback_name(api, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
    found[id] = std::strstr(name, "Node") == nullptr &&
                std::ranges::any_of(families, [&](const char* family) {
                  return std::strstr(name, family) != nullptr;
                });
  }
  return found;
}

}  // namespace

void* find_library(const trace::CollectorHost& host, const char* named, std::string& problem) {
  if (Dl_info used{}; host.programs_cupti != nullptr && dladdr(host.programs_cupti, &used) != 0) {
    return dlopen(used.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }
  if (named != nullptr && *named != '\0') {
    void* const library = dlopen(named, RTLD_LAZY);
    if (library == nullptr) problem = dlerror();
    return library;
  }
  const std::vector<std::string> names = trace::cupti_names(host.driver_version, host.gpus);
  for (const std::string& name : names) {
    if (void* const library = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return library;
  }
  for (const std::string& folder : folders_to_search()) {
    for (const std::string& name : names) {
      if (void* const library = dlopen((folder + name).c_str(), RTLD_LAZY)) return library;
    }
  }
  problem = names.empty() ? "the driver is older than CUDA 12" : "found no " + names.front();
  return nullptr;
}

std::optional<Cupti> open_cupti(const trace::CollectorHost& host, std::string& problem) {
  void* const library = find_library(host, std::getenv(environment::cupti), problem);
  if (library == nullptr) return std::nullopt;
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr) problem = std::string("the library has no ") + name;
    return function != nullptr;
  };
  Cupti cupti{.library = library};
  find(cupti.enable_driver_function, "cuptiActivityEnableDriverApi");
  decltype(cuptiGetVersion)* read_version = nullptr;
  std::uint32_t version = 0;
  if (find(read_version, "cuptiGetVersion")) read_version(&version);
  if (version >= oldest_version_to_detach && version < first_version_not_to_detach)
    find(cupti.finalize, "cuptiFinalize");
  cupti.can_pause = version >= oldest_version_to_pause;
  if (find(cupti.subscribe, "cuptiSubscribe") && find(cupti.unsubscribe, "cuptiUnsubscribe") &&
      find(cupti.result_string, "cuptiGetResultString") &&
      find(cupti.callback_name, "cuptiGetCallbackName") &&
      find(cupti.timestamp, "cuptiGetTimestamp") &&
      find(cupti.set_attribute, "cuptiActivitySetAttribute") &&
      find(cupti.register_callbacks, "cuptiActivityRegisterCallbacks") &&
      find(cupti.configure_managed_memory, "cuptiActivityConfigureUnifiedMemoryCounter") &&
      find(cupti.enable, "cuptiActivityEnable") && find(cupti.disable, "cuptiActivityDisable") &&
      find(cupti.flush, "cuptiActivityFlushAll") &&
      find(cupti.next_record, "cuptiActivityGetNextRecord") &&
      find(cupti.dropped_records, "cuptiActivityGetNumDroppedRecords")) {
    cupti.driver_submits = submitting_functions(cupti, CUPTI_CB_DOMAIN_DRIVER_API);
    cupti.runtime_submits = submitting_functions(cupti, CUPTI_CB_DOMAIN_RUNTIME_API);
    return cupti;
  }
  return std::nullopt;
}

}  // namespace gputrace::collector
