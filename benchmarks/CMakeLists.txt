# It has the name of a vendor's library, so its clock reads are treated as the driver's are.
add_library(vendor_reads SHARED vendor_reads.cpp)
set_target_properties(vendor_reads PROPERTIES OUTPUT_NAME nvidia-reads CXX_VISIBILITY_PRESET default)
add_executable(clock_reads clock_reads.cpp)
target_link_libraries(clock_reads PRIVATE vendor_reads)

add_executable(opencl_launches opencl_launches.cpp)
target_link_libraries(opencl_launches PRIVATE OpenCL::OpenCL)

add_executable(short_commands short_commands.cpp)
target_link_libraries(short_commands PRIVATE OpenCL::OpenCL)

add_executable(growth growth.cpp)
target_compile_options(growth PRIVATE -g)
target_link_libraries(growth PRIVATE fake_driver cuda_headers)

add_cuda_program(cuda_work ${CMAKE_CURRENT_SOURCE_DIR}/cuda_work.cu -O2 -g)
add_cuda_program(short_loops ${CMAKE_CURRENT_SOURCE_DIR}/short_loops.cu -O2 -g)
add_cuda_program(race_kernel ${CMAKE_CURRENT_SOURCE_DIR}/race_kernel.cu -O2 -g)

add_library(generated_work SHARED generated/work.cpp)
target_link_libraries(generated_work PRIVATE OpenCL::OpenCL)

add_executable(floats floats.cpp)
target_link_libraries(floats PRIVATE OpenCL::OpenCL)

if(CUDAToolkit_FOUND)
  add_executable(products products.cpp)
  target_link_libraries(products PRIVATE CUDA::cublas CUDA::cublasLt)
endif()

if(TARGET CUDA::cupti)
  add_library(bare_cupti SHARED bare_cupti.cpp)
  target_link_libraries(bare_cupti PRIVATE CUDA::cupti)
endif()

add_executable(oracle oracle.cpp)
target_link_libraries(oracle PRIVATE launcher)
