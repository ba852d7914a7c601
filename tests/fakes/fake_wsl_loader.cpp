// A stand-in for WSL2's libcuda.so.1, which only loads the driver from another folder and passes
// calls on. So cuGetProcAddress gives the addresses of that driver, and not this library's.
#include <dlfcn.h>

#include <cstdint>

namespace {

using Word = std::uintptr_t;
using Function = int(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

Function* in_driver(const char* name) {
  static void* const driver = dlopen("$ORIGIN/../libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function*>(dlsym(driver, name));
}

}  // namespace

#define PASS_ON(name)                                                                         \
  static Function* const real_##name = in_driver(#name);                                      \
  extern "C" int name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, \
                      Word j, Word k) {                                                       \
    return real_##name(a, b, c, d, e, f, g, h, i, j, k);                                      \
  }

PASS_ON(cuCtxGetCurrent)
PASS_ON(cuDriverGetVersion)
PASS_ON(cuEventCreate)
PASS_ON(cuEventElapsedTime_v2)
PASS_ON(cuEventRecord)
PASS_ON(cuEventSynchronize)
PASS_ON(cuGetProcAddress_v2)
PASS_ON(cuInit)
PASS_ON(cuLaunchKernel)
PASS_ON(cuStreamCreate)
