# The fakes, and the programs that the tests run under gputrace.
set(CMAKE_CXX_VISIBILITY_PRESET default)
include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})

add_library(fake_driver SHARED fakes/fake_driver.cpp)
add_library(fake_cupti SHARED fakes/fake_cupti.cpp)
add_library(fake_nvml SHARED fakes/fake_nvml.cpp)
target_link_libraries(fake_cupti PRIVATE fake_driver)
target_link_options(fake_driver PRIVATE LINKER:-Bsymbolic)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(fake_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION 13)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
set_target_properties(fake_driver fake_cupti fake_nvml PROPERTIES LIBRARY_OUTPUT_DIRECTORY fakes)

# It has no run path, so LD_LIBRARY_PATH chooses between the fake driver and a real one.
function(add_driver_program name source)
  add_executable(${name} programs/${source})
  target_compile_options(${name} PRIVATE -g ${ARGN})
  target_link_libraries(${name} PRIVATE fake_driver)
  set_target_properties(${name} PROPERTIES SKIP_BUILD_RPATH ON)
endfunction()

add_driver_program(event_scenarios event_scenarios.cpp)
add_driver_program(event_scenarios_unoptimized event_scenarios.cpp -O0)
add_driver_program(process_scenarios process_scenarios.cpp)
add_driver_program(host_scenarios host_scenarios.cpp)
add_driver_program(clock_scenarios clock_scenarios.cpp)
add_driver_program(advice_scenarios advice_scenarios.cpp)
add_driver_program(profiler_scenarios profiler_scenarios.cpp)
find_package(OpenMP REQUIRED)
target_link_libraries(host_scenarios PRIVATE OpenMP::OpenMP_CXX)
target_link_libraries(profiler_scenarios PRIVATE fake_cupti)
add_library(early_reader MODULE programs/early_reader.cpp)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/programs programs/python/*.py)
foreach(script ${scripts})
  configure_file(programs/${script} ${script} COPYONLY)
endforeach()

add_executable(loader_scenarios programs/loader_scenarios.cpp)
target_compile_options(loader_scenarios PRIVATE -g)
set_target_properties(loader_scenarios PROPERTIES BUILD_RPATH "$ORIGIN")
add_library(other_interposer MODULE programs/other_interposer.cpp)
add_executable(static_program programs/static_program.cpp)
target_link_options(static_program PRIVATE -static)

# These are built as a user would, by one nvcc command.
function(add_cuda_program name source)
  add_custom_command(OUTPUT ${name} DEPENDS ${source} DEPFILE ${name}.d
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -I${PROJECT_SOURCE_DIR} ${ARGN}
            -Werror all-warnings -MD -MF ${name}.d ${source} -o ${name})
  add_custom_target(build_${name} ALL DEPENDS ${name})
endfunction()

set(runtime ${CMAKE_CURRENT_SOURCE_DIR}/programs/runtime_scenarios.cu)
add_cuda_program(runtime_static ${runtime} -g -O2)
add_cuda_program(runtime_shared ${runtime} -g -O2 -cudart shared
                 -Xlinker -rpath=${CUDAToolkit_LIBRARY_DIR})
add_cuda_program(runtime_per_thread ${runtime} -g -default-stream per-thread)
# Machine code only, so it suits no GPU from Ampere on.
add_cuda_program(runtime_wrong_architecture ${runtime} -gencode arch=compute_75,code=sm_75)

file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/*.cu)
foreach(sample ${samples})
  cmake_path(GET sample STEM name)
  add_cuda_program(sample_${name} ${sample} -g -O2)
endforeach()

function(add_opencl_program name source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -g)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
  set_target_properties(${name} PROPERTIES SKIP_BUILD_RPATH ON)
endfunction()

add_opencl_program(opencl_scenarios programs/opencl_scenarios.cpp)
add_opencl_program(opencl_views programs/opencl_views.cpp)
file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/opencl/*.cpp)
foreach(sample ${samples})
  cmake_path(GET sample STEM name)
  add_opencl_program(opencl_sample_${name} ${sample})
endforeach()
