file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_injected_library(interpose ${sources})
target_include_directories(interpose SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
