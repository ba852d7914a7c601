find_package(Catch2 REQUIRED)
include(Programs.cmake)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp end_to_end/*.cpp)
add_executable(gputrace_tests ${sources})
target_link_libraries(gputrace_tests PRIVATE launcher trace_writer Catch2::Catch2)
target_compile_options(gputrace_tests PRIVATE -O0)

add_test(NAME without_gpu COMMAND gputrace_tests)
# The tests that accept either driver, and those that need the real one.
add_test(NAME on_gpu COMMAND sh -c
  "nvidia-smi -L 2>/dev/null | grep -q ^GPU || exit 77; GPUTRACE_TEST_GPU=1 \"$0\" [driver],[gpu],[opencl]"
  $<TARGET_FILE:gputrace_tests>)
set_tests_properties(on_gpu PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME in_browser COMMAND sh -c "command -v chromedriver || exit 77; \"$0\" [browser]"
  $<TARGET_FILE:gputrace_tests>)
set_tests_properties(in_browser PROPERTIES SKIP_RETURN_CODE 77)
