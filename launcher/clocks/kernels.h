// The kernels of `gputrace clocks`. They are PTX, which the driver compiles for any GPU, so the
// launcher needs no CUDA runtime. Each takes an array of 64-bit results and one number.
#pragma once

namespace gputrace::clocks {

inline constexpr const char* kernels_ptx = R"(
.version 6.0
.target sm_50
.address_size 64

// Runs for `length` ns. Results: the ns and the cycles that passed, and the cycles of one read.
.visible .entry spin(.param .u64 results, .param .u64 length) {
  .reg .u64 out, wanted, first, now, passed, start, stop, again;
  .reg .pred early;
  mov.u64 first, %globaltimer;
  mov.u64 start, %clock64;
  ld.param.u64 wanted, [length];
wait:
  mov.u64 now, %globaltimer;
  sub.u64 passed, now, first;
  setp.lt.u64 early, passed, wanted;
  @early bra wait;
  mov.u64 stop, %clock64;
  mov.u64 again, %clock64;
  sub.u64 again, again, stop;
  sub.u64 stop, stop, start;
  ld.param.u64 out, [results];
  st.global.u64 [out], passed;
  st.global.u64 [out + 8], stop;
  st.global.u64 [out + 16], again;
  ret;
}

// Result: the smallest of `count` steps of %globaltimer.
.visible .entry tick(.param .u64 results, .param .u64 count) {
  .reg .u64 out, left, last, now, step, least;
  .reg .pred same, more;
  ld.param.u64 left, [count];
  mov.u64 least, 0xffffffffffffffff;
  mov.u64 last, %globaltimer;
read:
  mov.u64 now, %globaltimer;
  setp.eq.u64 same, now, last;
  @same bra read;
  sub.u64 step, now, last;
  min.u64 least, least, step;
  mov.u64 last, now;
  sub.u64 left, left, 1;
  setp.ne.u64 more, left, 0;
  @more bra read;
  ld.param.u64 out, [results];
  st.global.u64 [out], least;
  ret;
}

// The blocks wait for each other, for `patience` ns at most, and then read their counters.
// Results: the number that have arrived, and then each block's SM, cycles and %globaltimer.
.visible .entry meet(.param .u64 results, .param .u64 patience) {
  .reg .u32 id;
  .reg .u64 out, limit, blocks, arrived, now, cycles, sm;
  .reg .pred waiting;
  ld.param.u64 out, [results];
  ld.param.u64 limit, [patience];
  mov.u64 now, %globaltimer;
  add.u64 limit, limit, now;
  mov.u32 id, %nctaid.x;
  cvt.u64.u32 blocks, id;
  red.global.add.u64 [out], 1;
wait:
  ld.volatile.global.u64 arrived, [out];
  mov.u64 now, %globaltimer;
  setp.lt.u64 waiting, arrived, blocks;
  setp.lt.and.u64 waiting, now, limit, waiting;
  @waiting bra wait;
  mov.u64 cycles, %clock64;
  mov.u64 now, %globaltimer;
  mov.u32 id, %smid;
  cvt.u64.u32 sm, id;
  mov.u32 id, %ctaid.x;
  mad.wide.u32 out, id, 24, out;
  st.global.u64 [out + 8], sm;
  st.global.u64 [out + 16], cycles;
  st.global.u64 [out + 24], now;
  ret;
}
)";

}  // namespace gputrace::clocks
