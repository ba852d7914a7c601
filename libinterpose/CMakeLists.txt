file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_injected_library(interpose ${sources})
target_link_libraries(interpose PRIVATE opencl_headers)
