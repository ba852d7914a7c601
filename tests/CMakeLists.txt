include(FakeDriver.cmake)
if(NOT GPUTRACE_TESTS)
  return()
endif()
find_package(Catch2 REQUIRED)
include(Programs.cmake)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp corpus/*.cpp end_to_end/*.cpp)
file(GLOB sampling CONFIGURE_DEPENDS ../libinterpose/sampling/*.cpp)
add_executable(gputrace_tests ${sources} ${sampling})
target_link_libraries(gputrace_tests PRIVATE launcher trace_writer Catch2::Catch2)
target_compile_options(gputrace_tests PRIVATE -O0)
target_precompile_headers(gputrace_tests PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/precompiled.h <nlohmann/json.hpp> support/catch.h)
set_source_files_properties(support/main.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
compile_by_folder(gputrace_tests 6)

# One test for each file, so that they can run side by side. Its label is its folder.
list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
list(FILTER sources EXCLUDE REGEX "/gpu_test\\.cpp$")
foreach(source ${sources})
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  add_test(NAME ${name} COMMAND gputrace_tests "-#" "[#${name}]~[.]")
  set_tests_properties(${name} PROPERTIES LABELS ${folder})
endforeach()

# The tests that accept either driver, and those that need the real one.
add_test(NAME on_gpu COMMAND sh -c
  "nvidia-smi -L 2>/dev/null | grep -q ^GPU || exit 77; GPUTRACE_TEST_GPU=1 \"$0\" [driver],[gpu],[opencl]"
  $<TARGET_FILE:gputrace_tests>)
set_tests_properties(on_gpu PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON)

# scripts/test makes the environment.
set(venv ${PROJECT_BINARY_DIR}/venv/bin)
add_test(NAME python_package COMMAND ${venv}/pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
set_tests_properties(python_package PROPERTIES COST 100
  ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/python;PYTEST_PLUGINS=gputrace.pytest_plugin;PYTHONDONTWRITEBYTECODE=1"
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${venv};PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin")

add_test(NAME in_browser COMMAND sh -c "command -v chromedriver || exit 77; \"$0\" [browser]"
  $<TARGET_FILE:gputrace_tests>)
set_tests_properties(in_browser PROPERTIES SKIP_RETURN_CODE 77)
