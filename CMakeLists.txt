cmake_minimum_required(VERSION 3.25)
project(gputrace VERSION 0.1.0 LANGUAGES CXX)

option(GPUTRACE_TESTS "Build the tests and benchmarks" OFF)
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
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

find_package(CUDAToolkit 12 REQUIRED)
find_path(CUPTI_INCLUDE_DIR cupti.h REQUIRED
          HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)

include(cmake/FastBuild.cmake)
include(cmake/InjectedLibrary.cmake)
include(cmake/TreeSitter.cmake)

add_subdirectory(trace)
add_subdirectory(libinterpose)
add_subdirectory(cupti_collector)
add_subdirectory(launcher)
include(cmake/Package.cmake)

if(GPUTRACE_TESTS)
  find_package(OpenCL REQUIRED)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
