// Samples, through NVML, the state of the GPUs that the program uses. It only reads.
//
// It is a process of its own, because NVML can take seconds to start or hang on a broken GPU, and
// the report must wait for neither.
#pragma once

#include <sys/types.h>

#include <filesystem>

namespace gputrace {

class Monitor {
 public:
  explicit Monitor(const std::filesystem::path& trace_folder);
  ~Monitor();
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

 private:
  pid_t process_;
};

}  // namespace gputrace
