set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS records.h)
file(SHA1 ${CMAKE_CURRENT_SOURCE_DIR}/records.h layout_hash)
string(SUBSTRING ${layout_hash} 0 16 layout_hash)
configure_file(build.h.in build.h)

add_library(trace_writer STATIC writer.cpp)
target_compile_options(trace_writer PRIVATE -fno-exceptions)

add_library(trace_reader STATIC reader.cpp)
if(GPUTRACE_SANITIZE)
  # Everything that links the reader inherits these.
  target_compile_options(trace_reader PUBLIC
    -O1 -g1 -fsanitize=${GPUTRACE_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(trace_reader PUBLIC -fsanitize=${GPUTRACE_SANITIZE})
endif()
