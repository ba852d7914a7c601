// Keeps the driver's functions in global variables of the same names, as loaders such as cuew do.
#include <dlfcn.h>

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): the driver's names
int (*cuInit)(unsigned) = nullptr;
int (*cuCtxSynchronize)() = nullptr;
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

extern "C" int start_through_pointers() {
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  cuInit = reinterpret_cast<decltype(cuInit)>(dlsym(driver, "cuInit"));
  cuCtxSynchronize =
      reinterpret_cast<decltype(cuCtxSynchronize)>(dlsym(driver, "cuCtxSynchronize"));
  return cuInit(0) + cuCtxSynchronize();
}
