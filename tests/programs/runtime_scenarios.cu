// Needs a GPU. It is built with each way of linking the runtime, and for a wrong architecture.
#include "tests/programs/scenario.h"

__global__ void spin_for(double ms) {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  for (const auto end = now + static_cast<unsigned long long>(ms * 1e6); now < end;) {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  }
}

__global__ void write_to(int* address) { *address = 1; }

namespace {

struct Events {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  float ms = 0;

  Events() {
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    spin_for<<<1, 1>>>(0);
    cudaDeviceSynchronize();
  }
};

/// Times a kernel, and relies on `call` to wait for it. The read succeeds only if it really does.
template <class Call>
void rely_on(const Call& call) {
  Events e;
  char* device = nullptr;
  char* pinned = nullptr;
  char* managed = nullptr;
  cudaMalloc(&device, 256);
  cudaMallocHost(&pinned, 256);
  cudaMallocManaged(&managed, 256);
  cudaEventRecord(e.start);
  spin_for<<<1, 1>>>(50);
  cudaEventRecord(e.stop);
  call(device, pinned, managed);
  const bool has_waited = cudaEventElapsedTime(&e.ms, e.start, e.stop) == cudaSuccess;
  std::printf("waited %d\n", has_waited ? 1 : 0);
}

}  // namespace

SCENARIO(not_ready) {
  Events e;
  cudaEventRecord(e.start);
  spin_for<<<1, 1>>>(20);
  cudaEventRecord(e.stop);
  AT_LINE(cudaEventElapsedTime(&e.ms, e.start, e.stop));
}

SCENARIO(events_on_blocking_stream) {
  Events e;
  cudaStream_t other = nullptr;
  cudaStreamCreate(&other);
  cudaEventRecord(e.start, other);
  AT_LINE((spin_for<<<1, 1>>>(20), 0));
  cudaEventRecord(e.stop, other);
  cudaDeviceSynchronize();
  cudaEventElapsedTime(&e.ms, e.start, e.stop);
}

SCENARIO(faults) {
  Events e;
  cudaEventRecord(e.start);
  write_to<<<1, 1>>>(nullptr);
  cudaEventRecord(e.stop);
  cudaEventSynchronize(e.stop);
  cudaEventElapsedTime(&e.ms, e.start, e.stop);
}

SCENARIO(resets_between_timers) {
  for (int i = 0; i < 2; ++i) {
    Events e;
    cudaEventRecord(e.start);
    spin_for<<<1, 1>>>(5);
    cudaEventRecord(e.stop);
    cudaEventSynchronize(e.stop);
    cudaEventElapsedTime(&e.ms, e.start, e.stop);
    cudaDeviceReset();
  }
}

SCENARIO(copy_from_pinned) {
  rely_on(
      [](char* device, char* pinned, char*) { cudaMemcpy(device, pinned, 8, cudaMemcpyDefault); });
}
SCENARIO(copy_from_managed) {
  rely_on([](char* device, char*, char* managed) {
    cudaMemcpy(device, managed, 8, cudaMemcpyDefault);
  });
}
SCENARIO(copy_rows_to_pinned) {
  rely_on([](char* device, char* pinned, char*) {
    cudaMemcpy2D(pinned, 16, device, 16, 8, 2, cudaMemcpyDeviceToHost);
  });
}
SCENARIO(async_copy_between_hosts) {
  rely_on([](char*, char* pinned, char*) {
    cudaMemcpyAsync(pinned, pinned + 64, 8, cudaMemcpyDefault);
  });
}
SCENARIO(memset_pinned) {
  rely_on([](char*, char* pinned, char*) { cudaMemset(pinned, 0, 8); });
}
SCENARIO(free_pinned) {
  rely_on([](char*, char* pinned, char*) { cudaFreeHost(pinned); });
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
