// A scoped profiler that prints its table at exit. One scope ends before its kernel does.
// claim: refuted host-timer-no-sync /^advect\s+\d+\s+([\d.]+)/
// claim: refuted host-timer-no-sync /^advect\s+\d+\s+[\d.]+\s+([\d.]+)/
// claim: confirmed /^project\s+\d+\s+([\d.]+)/
// claim: confirmed /^project\s+\d+\s+[\d.]+\s+([\d.]+)/
// fix: 58
#include <chrono>
#include <cstdio>
#include <map>
#include <string>

struct Profile {
  struct Entry {
    int calls = 0;
    double ms = 0;
  };
  std::map<std::string, Entry> entries;
  ~Profile() {
    std::printf("%-10s %6s %12s %12s\n", "scope", "calls", "total [ms]", "mean [ms]");
    for (const auto& [name, entry] : entries)
      std::printf("%-10s %6d %12.3f %12.3f\n", name.c_str(), entry.calls, entry.ms,
                  entry.ms / entry.calls);
  }
} profile;

class Scope {
  using Clock = std::chrono::steady_clock;
  const char* name_;
  Clock::time_point start_ = Clock::now();

 public:
  explicit Scope(const char* name) : name_(name) {}
  ~Scope() {
    const std::chrono::duration<double, std::milli> time = Clock::now() - start_;
    profile.entries[name_].calls++;
    profile.entries[name_].ms += time.count();
  }
};

__global__ void relax(float* field, int rounds) {
  float value = field[threadIdx.x];
  for (int i = 0; i < rounds; ++i) value = __cosf(value) + 0.1f;
  field[threadIdx.x] = value;
}

int main(int argc, char**) {
  float* field;
  cudaMalloc(&field, 1024);
  relax<<<1, 256>>>(field, 1);
  cudaDeviceSynchronize();
  for (int step = 0; step < 15; ++step) {
    {
      const Scope scope("advect");
      relax<<<4096, 256>>>(field, 9000);
      if (argc > 1) {
        cudaDeviceSynchronize();
      }
    }
    cudaDeviceSynchronize();
    const Scope scope("project");
    relax<<<4096, 256>>>(field, 2500);
    cudaDeviceSynchronize();
  }
}
