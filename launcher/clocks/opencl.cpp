// Asks OpenCL's devices for the resolution of their profiling.
#include <CL/cl.h>

#include <array>

#include "launcher/clocks/survey.h"
#include "launcher/support/library.h"

namespace gputrace::clocks {
namespace {

/// `ask` takes a capacity, an array for the handles, and a pointer that receives their count.
template <class Handle, class Ask>
std::vector<Handle> list(const Ask& ask) {
  cl_uint count = 0;
  ask(cl_uint{0}, nullptr, &count);
  std::vector<Handle> handles(count);
  if (count > 0) ask(count, handles.data(), nullptr);
  return handles;
}

}  // namespace

void survey_opencl(Survey& survey) try {
  const Library loader("libOpenCL.so.1");
  for (cl_platform_id platform :
       list<cl_platform_id>([&](auto... rest) { loader.call("clGetPlatformIDs", rest...); })) {
    for (cl_device_id device : list<cl_device_id>([&](auto... rest) {
           loader.call("clGetDeviceIDs", platform, cl_device_type{CL_DEVICE_TYPE_ALL}, rest...);
         })) {
      std::array<char, 1024> name{};
      std::size_t resolution = 0;
      loader.call("clGetDeviceInfo", device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
      loader.call("clGetDeviceInfo", device, CL_DEVICE_PROFILING_TIMER_RESOLUTION,
                  sizeof resolution, &resolution, nullptr);
      survey.opencl.push_back({name.data(), static_cast<double>(resolution)});
    }
  }
  if (survey.opencl.empty()) throw std::runtime_error("the loader lists none");
} catch (const std::runtime_error& error) {
  survey.problems.push_back(std::string("No OpenCL device was measured: ") + error.what() + '.');
}

}  // namespace gputrace::clocks
