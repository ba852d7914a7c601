# What is installed: one tree, which runs wherever it is moved.

set(documents share/doc/gputrace)
install(FILES LICENSE NOTICE DESTINATION ${documents})
install(FILES README.md DESTINATION ${documents} COMPONENT manual)
install(DIRECTORY docs samples DESTINATION ${documents} COMPONENT manual)
# pip uninstalls a folder with all that is under it only if it has put a file right there.
install(FILES NOTICE DESTINATION share RENAME gputrace.NOTICE COMPONENT wheel EXCLUDE_FROM_ALL)
if(SKBUILD)
  # `pip install --target` drops a wheel's lib folder.
  install(TARGETS interpose cupti_collector signal-witness DESTINATION ${SKBUILD_PLATLIB_DIR}/gputrace/lib
          COMPONENT wheel EXCLUDE_FROM_ALL)
endif()

# The machine's shared libraries go in a folder of their own, which never enters the program's search
# path. pip and conda build for the environment that they install into.
if(NOT SKBUILD AND NOT GPUTRACE_FETCH STREQUAL all)
  # DT_RPATH, unlike DT_RUNPATH, also finds those libraries' own dependencies.
  target_link_options(gputrace PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(gputrace PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/gputrace")
  install(TARGETS gputrace RUNTIME_DEPENDENCY_SET bundled RUNTIME DESTINATION bin)
  install(RUNTIME_DEPENDENCY_SET bundled
    PRE_EXCLUDE_REGEXES "^(ld-linux.*|libc|libm|libdl|libpthread|librt|libgcc_s|libstdc\\+\\+)\\.so"
    LIBRARY DESTINATION lib/gputrace)

  # Their licence texts, and those of what is compiled in, as Debian ships them.
  foreach(package libdw-dev libfmt-dev libprotozero-dev nlohmann-json3-dev libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev
                  zlib1g liblzma5 libbz2-1.0 libzstd1 libstdc++6)
    file(REAL_PATH /usr/share/doc/${package}/copyright copyright)
    install(FILES ${copyright} DESTINATION ${licenses} RENAME ${package} OPTIONAL)
  endforeach()
  install(FILES /usr/share/common-licenses/LGPL-3 /usr/share/common-licenses/GPL-3
          DESTINATION ${licenses} OPTIONAL)
else()
  install(TARGETS gputrace RUNTIME DESTINATION bin)
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Checks whether the GPU timings that a program prints are true")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Runs an unmodified CUDA or OpenCL program, sets each of its timers
beside what the GPU did, and names the line and the fix where they differ.")
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The gputrace authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PACKAGE_FILE_NAME gputrace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
