#include "benchmarks/vendor_reads.h"

#include <ctime>

void read_clock_as_vendor(long count) {
  timespec time{};
  for (long i = 0; i < count; ++i) clock_gettime(CLOCK_MONOTONIC, &time);
}
