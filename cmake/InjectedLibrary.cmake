# A library that lives inside the user's program. It depends on libc alone, so that it cannot
# displace the program's libstdc++ or unwinder, and it binds every symbol at load time.
function(add_injected_library name)
  add_library(${name} MODULE ${ARGN})
  target_compile_options(${name} PRIVATE -fno-exceptions -fno-rtti -fasynchronous-unwind-tables)
  if(GPUTRACE_SANITIZE MATCHES undefined)
    # No sanitizer's runtime can be preloaded into any program, and a trap needs none.
    target_compile_options(${name} PRIVATE -fsanitize=undefined -fsanitize-undefined-trap-on-error)
  endif()
  target_link_libraries(${name} PRIVATE trace_writer cuda_headers)
  target_link_options(${name} PRIVATE
    -static-libstdc++ -static-libgcc
    LINKER:--exclude-libs,ALL,--gc-sections,--as-needed,-z,defs,-z,now,-z,nodelete
    LINKER:--hash-style=both  # The interposer counts its own exports by the older table.
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS ${name} LIBRARY DESTINATION lib)
endfunction()
