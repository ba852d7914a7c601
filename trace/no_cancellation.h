// Keeps a thread from being cancelled inside gputrace. Calls such as open, write and close act on a
// pending pthread_cancel, and a program does not expect that of a clock read: it may hold a lock.
#pragma once

#include <pthread.h>

namespace gputrace::trace {

class NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &program_state_); }
  ~NoCancellation() { pthread_setcancelstate(program_state_, nullptr); }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;

 private:
  int program_state_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace gputrace::trace
