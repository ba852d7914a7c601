# The programs that need more than the fakes.
foreach(sanitizer address thread)
  add_driver_program(event_scenarios_${sanitizer} event_scenarios.cpp -O1 -fsanitize=${sanitizer})
  target_link_options(event_scenarios_${sanitizer} PRIVATE -fsanitize=${sanitizer})
endforeach()
add_driver_program(google_benchmark google_benchmark.cpp)
find_package(benchmark REQUIRED)
target_link_libraries(google_benchmark PRIVATE benchmark::benchmark)

if(CUDAToolkit_FOUND)
  add_library(fake_cublas SHARED fakes/fake_cublas.cpp)
  target_link_libraries(fake_cublas PRIVATE fake_driver)
  # So that it calls its own functions as another library would.
  target_compile_options(fake_cublas PRIVATE -O0)
  set_target_properties(fake_cublas PROPERTIES
    OUTPUT_NAME cublas SOVERSION ${CUDAToolkit_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY fakes)
  add_driver_program(product_scenarios product_scenarios.cpp)
  target_link_libraries(product_scenarios PRIVATE fake_cublas)
endif()

get_target_property(cuda_folders cuda_headers INTERFACE_INCLUDE_DIRECTORIES)
list(GET cuda_folders 0 cuda_folder)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/cuda_headers ${cuda_folder})

# These are built as a user would, by one nvcc command. Only tests on a GPU run them.
function(add_cuda_program name source)
  if(NOT CUDAToolkit_FOUND)
    return()
  endif()
  add_custom_command(OUTPUT ${name} DEPENDS ${source} DEPFILE ${name}.d
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -I${PROJECT_SOURCE_DIR} ${ARGN}
            -Werror all-warnings -MD -MF ${name}.d ${source} -o ${name})
  add_custom_target(build_${name} ALL DEPENDS ${name})
endfunction()

set(runtime ${CMAKE_CURRENT_SOURCE_DIR}/programs/runtime_scenarios.cu)
add_cuda_program(verify_runtime ${CMAKE_CURRENT_SOURCE_DIR}/programs/verify_runtime.cu -g -O2)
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
add_opencl_program(opencl_gated programs/opencl_gated.cpp)
add_opencl_program(opencl_job programs/opencl_job.cpp)
add_opencl_program(opencl_transfers programs/opencl_transfers.cpp)
add_opencl_program(opencl_views programs/opencl_views.cpp)
add_opencl_program(formatting programs/formatting.cpp)
target_compile_options(formatting PRIVATE -U_FORTIFY_SOURCE)
add_opencl_program(formatting_fortified programs/formatting.cpp)
target_compile_options(formatting_fortified PRIVATE -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/opencl/*.cpp)
foreach(sample ${samples})
  cmake_path(GET sample STEM name)
  add_opencl_program(opencl_sample_${name} ${sample})
endforeach()
