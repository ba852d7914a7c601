# The targets cuda_headers, cupti_headers and opencl_headers. The product links none of their
# libraries, and the headers are the same for every processor.
if(NOT GPUTRACE_FETCH STREQUAL all OR GPUTRACE_TESTS)
  find_package(CUDAToolkit 12 QUIET)
endif()

function(is_cuda_12_or_later result folder)
  file(STRINGS ${folder}/cuda.h version REGEX "^#define CUDA_VERSION ")
  string(REGEX MATCH "[0-9]+" version "${version}")
  if(version LESS 12000 OR NOT EXISTS ${folder}/nvtx3/nvToolsExt.h)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_headers(cuda_headers cuda.h HINTS ${CUDAToolkit_INCLUDE_DIRS} VALIDATOR is_cuda_12_or_later)
if(NOT TARGET cuda_headers)
  fetch(cuda_runtime NEEDED "the headers of CUDA 12 or later"
    PYPI 2e/24/d1558f3b68b1d26e706813b1d10aa1d785e4698c425af8db8edc3dced472/nvidia_cuda_runtime-13.0.96-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl
    SHA256 7f82250d7782aa23b6cfe765ecc7db554bd3c2870c43f3d1821f1d18aebf0548)
  fetch(cuda_crt
    PYPI 05/69/a1ec4d9f0747d85964206feb47bf359f48a2d6af74c0add8abba6efe3dda/nvidia_cuda_crt-13.0.88-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl
    SHA256 2c8043c7c9e02492716426e9919fc78d2c5b3b2a7a768a88e952676b08aa55a4)
  fetch(nvtx
    PYPI c2/f3/d86c845465a2723ad7e1e5c36dcd75ddb82898b3f53be47ebd429fb2fa5d/nvidia_nvtx-13.0.85-py3-none-manylinux1_x86_64.manylinux_2_5_x86_64.whl
    SHA256 4936d1d6780fbe68db454f5e72a42ff64d1fd6397df9f363ae786930fd5c1cd4)
  add_fetched_library(cuda_headers ${cuda_runtime_SOURCE_DIR} HEADERS nvidia/cu13/include)
  target_include_directories(cuda_headers SYSTEM INTERFACE
    ${cuda_crt_SOURCE_DIR}/nvidia/cu13/include ${nvtx_SOURCE_DIR}/nvidia/cu13/include)
else()
  # It must be of the same release.
  find_headers(cupti_headers cupti.h NO_DEFAULT_PATH
    HINTS ${cuda_headers_INCLUDE_DIR} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
endif()

if(NOT TARGET cupti_headers)
  fetch(cupti NEEDED "CUPTI's headers"
    PYPI 33/6d/737d164b4837a9bbd202f5ae3078975f0525a55730fe871d8ed4e3b952b0/nvidia_cuda_cupti-13.0.85-py3-none-manylinux_2_25_x86_64.whl
    SHA256 4eb01c08e859bf924d222250d2e8f8b8ff6d3db4721288cf35d14252a4d933c8)
  add_fetched_library(cupti_headers ${cupti_SOURCE_DIR} HEADERS nvidia/cu13/include)
endif()
target_link_libraries(cupti_headers INTERFACE cuda_headers)

find_headers(opencl_headers CL/cl_version.h)
if(NOT TARGET opencl_headers)
  fetch(opencl NEEDED "the OpenCL headers (opencl-c-headers)"
    DEBIAN k/khronos-opencl-headers/khronos-opencl-headers_3.0~2024.10.24.orig.tar.gz
    SHA256 159f2a550592bae49859fee83d372acd152328fdf95c0dcd8b9409f8fad5db93)
  add_fetched_library(opencl_headers ${opencl_SOURCE_DIR} HEADERS .)
endif()
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
