// Preloaded after the interposer, so that its constructor reads every clock before the
// interposer's own have run.
#include <sys/time.h>

#include <cstdio>
#include <ctime>

[[gnu::constructor]] static void read_clocks() {
  timeval coarse{};
  timespec fine{};
  timespec standard{};
  const std::time_t seconds = std::time(nullptr);
  const bool all_work = gettimeofday(&coarse, nullptr) == 0 && coarse.tv_sec >= seconds &&
                        clock_gettime(CLOCK_REALTIME, &fine) == 0 && fine.tv_sec >= seconds &&
                        std::timespec_get(&standard, TIME_UTC) == TIME_UTC && std::clock() >= 0 &&
                        std::gmtime(&seconds)->tm_year > 100;
  std::puts(all_work ? "early reads work" : "early reads fail");
}
