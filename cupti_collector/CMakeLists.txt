add_injected_library(cupti_collector
  activity_writer.cpp
  buffer_pool.cpp
  collector.cpp
  cupti_library.cpp
  session.cpp)
target_link_libraries(cupti_collector PRIVATE cupti_headers)
