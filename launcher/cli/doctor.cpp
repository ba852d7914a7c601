// `gputrace doctor`. It traces a copy of itself that uses the GPU, so it tests what a run would.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "launcher/analysis/analysis.h"
#include "launcher/cli/commands.h"
#include "launcher/cli/console.h"
#include "launcher/clocks/survey.h"
#include "launcher/formats/page.h"
#include "launcher/support/library.h"
#include "launcher/support/scratch_folder.h"
#include "trace/cupti_places.h"

namespace gputrace {
namespace {

constexpr const char* probe_variable = "GPUTRACE_PROBE";

/// Errors are not reported here, since the trace records them.
int use_gpu() try {
  const Library driver("libcuda.so.1");
  void* context = nullptr;
  std::uint64_t memory = 0;
  if (driver.call("cuInit", 0) != 0 || driver.call("cuDevicePrimaryCtxRetain", &context, 0) != 0)
    return 0;
  driver.call("cuCtxSetCurrent", context);
  driver.call("cuMemAlloc_v2", &memory, std::size_t{256});
  driver.call("cuMemsetD8_v2", memory, 0, std::size_t{256});
  driver.call("cuCtxSynchronize");
  return 0;
} catch (const std::runtime_error&) {
  return 0;
}

class Checks {
 public:
  bool add(std::string_view name, bool is_well, const std::string& text) {
    page_.paragraph({fmt::format("{:<4}{:<12}", is_well ? "ok" : "no", name),
                     fmt::fg(is_well ? fmt::terminal_color::green : fmt::terminal_color::yellow)},
                    {text});
    return is_well;
  }

  /// The check passes unless the probe has a gap whose kind starts with one of `kinds`.
  bool add(std::string_view name, const Report& probe,
           std::initializer_list<std::string_view> kinds, const std::string& if_well) {
    for (const Gap& gap : probe.gaps) {
      if (std::ranges::any_of(kinds,
                              [&](std::string_view kind) { return gap.kind.starts_with(kind); })) {
        return add(name, false, fmt::format("{} Remedy: {}.", gap.message, gap.remedy));
      }
    }
    return add(name, true, if_well);
  }

  int conclude(bool can_work) {
    page_.paragraph({"gputrace: "}, {can_work ? "ready" : "not ready"});
    print(page_.text());
    return can_work ? 0 : 1;
  }

 private:
  Page page_{wants_colour(STDOUT_FILENO)};
};

/// CUPTI cannot be tested without the driver, so this only checks that it is installed.
void check_cupti_is_installed(Checks& checks) {
  for (const std::string& folder : trace::cupti_folders(library_folder().string())) {
    for (const std::string& name : trace::cupti_names()) {
      if (dlopen((folder + name).c_str(), RTLD_LAZY) == nullptr) continue;
      checks.add("CUPTI", true,
                 fmt::format("{}{} is there. Trying it needs the driver.", folder, name));
      return;
    }
  }
  checks.add("CUPTI", false,
             fmt::format("It is missing. Remedy: run `{}`.", trace::command_for_cupti()));
}

/// Installs PoCL, which provides an OpenCL loader and a CPU device.
const char* command_for_opencl() {
  return std::getenv("CONDA_PREFIX") == nullptr && std::filesystem::exists("/usr/bin/apt-get")
             ? "sudo apt-get install pocl-opencl-icd"
             : "conda install -c conda-forge pocl";
}

Report probe() {
  const ScratchFolder folder;
  prepare_environment(folder.path(), {});
  setenv(probe_variable, "1", 1);
  const Ending ending =
      run_program({std::filesystem::canonical("/proc/self/exe"), "doctor"}, {}, [] {});
  if (ending.signal != 0)
    throw std::runtime_error(
        fmt::format("A traced program was ended by signal {}.", ending.signal));
  return judge(read_raw_folder(folder.path()));
}

}  // namespace

int doctor_command() {
  if (std::getenv(probe_variable) != nullptr) return use_gpu();
  Checks checks;
  Report traced;
  try {
    traced = probe();
  } catch (const std::runtime_error& error) {
    return checks.conclude(checks.add("preloading", false, error.what()));
  }
  const auto free_mb = space(ScratchFolder::parent()).available >> 20U;
  if (!checks.add("preloading", traced, {"not-observed", "calls-lost"},
                  fmt::format("Traces go to {}, which has {} MB free.",
                              ScratchFolder::parent().string(), free_mb))) {
    return checks.conclude(false);
  }

  const bool has_cuda =
      traced.gaps.empty() && !traced.used_gpu
          ? checks.add("driver", false, "It starts, but gives no context. Check nvidia-smi.")
          : checks.add("driver", traced, {"no-driver"}, "CUDA calls are seen.");
  if (has_cuda) {
    checks.add(
        "CUPTI", traced, {""},
        traced.order_only ? "It is switched off by GPUTRACE_CUPTI." : "GPU times are recorded.");
  } else {
    check_cupti_is_installed(checks);
  }

  clocks::Survey survey;
  clocks::survey_opencl(survey);
  for (const clocks::OpenClDevice& device : survey.opencl) checks.add("OpenCL", true, device.name);
  for (const std::string& problem : survey.problems)
    checks.add(
        "OpenCL", false,
        fmt::format("{} Remedy, to run OpenCL on the CPU: `{}`.", problem, command_for_opencl()));
  return checks.conclude(has_cuda || !survey.opencl.empty());
}

}  // namespace gputrace
