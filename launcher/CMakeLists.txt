include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
embed(${PROJECT_SOURCE_DIR}/docs/rules.md)
embed(${CMAKE_CURRENT_SOURCE_DIR}/cli/help.txt)
foreach(file page.html page.css elements.js page.js race.js source.js timeline.js)
  embed(${CMAKE_CURRENT_SOURCE_DIR}/formats/html/${file})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(launcher STATIC ${sources})
target_link_libraries(launcher PUBLIC
  trace_reader Boost::program_options fmt::fmt nlohmann_json::nlohmann_json PkgConfig::libdw ZLIB::ZLIB
  util tree_sitter protozero cuda_headers opencl_headers)

if(GPUTRACE_QUICK_BUILD)
  target_compile_options(launcher PRIVATE -O0)
endif()
compile_by_folder(launcher 13)
target_precompile_headers(launcher PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)

add_executable(gputrace cli/main.cpp)
target_link_libraries(gputrace PRIVATE launcher)
set_target_properties(gputrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_executable(signal-witness run/witness/main.cpp)
target_link_options(signal-witness PRIVATE LINKER:--as-needed)
set_target_properties(signal-witness PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(gputrace signal-witness)
if(GPUTRACE_FETCH STREQUAL all)
  foreach(program gputrace signal-witness)
    target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
  endforeach()
endif()
install(TARGETS signal-witness RUNTIME DESTINATION lib)
