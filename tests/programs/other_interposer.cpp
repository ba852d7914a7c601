// Another preloaded library, which wraps a libc function and a driver function through RTLD_NEXT.
#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>

extern "C" int puts(const char* s) {
  std::fputs("wrapped ", stdout);
  return reinterpret_cast<int (*)(const char*)>(dlsym(RTLD_NEXT, "puts"))(s);
}

// NOLINTNEXTLINE(readability-identifier-naming): the driver's names
CUresult cuEventSynchronize(CUevent hEvent) {
  puts("wait");
  return reinterpret_cast<CUresult (*)(CUevent)>(dlsym(RTLD_NEXT, "cuEventSynchronize"))(hEvent);
}
