cmake_minimum_required(VERSION 3.25)
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(gputrace VERSION ${version} LANGUAGES C CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)

option(GPUTRACE_TESTS "Build the tests and benchmarks" OFF)
option(GPUTRACE_FAKE_DRIVER "Build the fake driver and its programs, without the tests" OFF)
option(GPUTRACE_QUICK_BUILD "Leave the launcher unoptimized" OFF)
option(GPUTRACE_WERROR "Treat compiler warnings as errors" OFF)

set(GPUTRACE_SANITIZE "" CACHE STRING "What -fsanitize takes, for the launcher and the tests")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Structs are filled by designated initializers, which leave the other fields at their defaults.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${GPUTRACE_WERROR}>:-Werror>)
# So that a trace gets the same verdicts on every processor.
add_compile_options(-fsigned-char -ffp-contract=off)

include(cmake/Fetch.cmake)
include(cmake/GpuHeaders.cmake)
include(cmake/Libraries.cmake)
include(cmake/Parsers.cmake)
include(cmake/FastBuild.cmake)
include(cmake/InjectedLibrary.cmake)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
# Before glibc 2.34 these are libraries of their own.
find_package(Threads REQUIRED)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(trace)
add_subdirectory(libinterpose)
add_subdirectory(cupti_collector)
add_subdirectory(launcher)
include(cmake/Manual.cmake)
include(cmake/Package.cmake)

if(GPUTRACE_TESTS)
  find_package(OpenCL REQUIRED)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
elseif(GPUTRACE_FAKE_DRIVER)
  add_subdirectory(tests)
endif()
