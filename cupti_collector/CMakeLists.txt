add_injected_library(cupti_collector
  activity_writer.cpp
  buffer_pool.cpp
  collector.cpp
  cupti_library.cpp
  session.cpp)
target_include_directories(cupti_collector SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
