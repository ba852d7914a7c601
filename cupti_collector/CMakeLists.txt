add_injected_library(cupti_collector
  activity_writer.cpp
  buffer_pool.cpp
  collector.cpp
  counters.cpp
  cupti_library.cpp
  range_profiler.cpp
  session.cpp)
target_link_libraries(cupti_collector PRIVATE cupti_headers)
