# Downloads what the machine lacks. To build offline, unpack an archive yourself and set
# FETCHCONTENT_SOURCE_DIR_<NAME>.
include(FetchContent)

set(GPUTRACE_FETCH missing CACHE STRING "Which libraries to download: missing, all or none")
if(NOT GPUTRACE_FETCH MATCHES "^(missing|all|none)$")
  message(FATAL_ERROR "GPUTRACE_FETCH is \"${GPUTRACE_FETCH}\". It must be missing, all or none.")
endif()

set(licenses share/doc/gputrace/licenses)

# Sets ${name}_SOURCE_DIR. The archive is a path on PYPI, or the makers' sources in DEBIAN's pool.
# NEEDED says what to install in its place.
function(fetch name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDED;PYPI;DEBIAN;SHA256" LICENSES)
  string(TOUPPER ${name} upper)
  if(arg_NEEDED AND GPUTRACE_FETCH STREQUAL none AND NOT FETCHCONTENT_SOURCE_DIR_${upper})
    message(FATAL_ERROR "Missing: ${arg_NEEDED}. Install it, or set GPUTRACE_FETCH to missing.")
  elseif(arg_NEEDED AND GPUTRACE_FETCH STREQUAL missing)
    message(NOTICE "Missing, so it is downloaded: ${arg_NEEDED}")
  endif()
  set(urls https://files.pythonhosted.org/packages/${arg_PYPI})
  if(arg_DEBIAN)
    set(urls https://deb.debian.org/debian/pool/main/${arg_DEBIAN}
             https://archive.debian.org/debian/pool/main/${arg_DEBIAN})
  endif()
  cmake_path(GET urls FILENAME file)
  string(REGEX REPLACE "\\.whl$" .zip file ${file})
  FetchContent_Declare(${name} URL ${urls} URL_HASH SHA256=${arg_SHA256} DOWNLOAD_NAME ${file}
                       SOURCE_SUBDIR not-its-own-build)
  FetchContent_MakeAvailable(${name})
  set(${name}_SOURCE_DIR ${${name}_SOURCE_DIR} PARENT_SCOPE)
  foreach(license ${arg_LICENSES})
    cmake_path(GET license PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    install(FILES ${${name}_SOURCE_DIR}/${license} DESTINATION ${licenses}/${name}/${folder})
  endforeach()
endfunction()

# A static library of others' sources, which are patterns under `root`, or a target for its HEADERS.
function(add_fetched_library name root)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "HEADERS;SOURCES")
  list(TRANSFORM arg_HEADERS PREPEND ${root}/)
  if(NOT arg_SOURCES)
    add_library(${name} INTERFACE)
    target_include_directories(${name} SYSTEM INTERFACE ${arg_HEADERS})
    return()
  endif()
  list(TRANSFORM arg_SOURCES PREPEND ${root}/)
  file(GLOB sources ${arg_SOURCES})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} SYSTEM PUBLIC ${arg_HEADERS})
  target_compile_options(${name} PRIVATE -w -O1)
endfunction()

# Makes a target for the folder that holds `header`, if the machine has one. The rest is find_path's.
function(find_headers name header)
  if(NOT GPUTRACE_FETCH STREQUAL all)
    find_path(${name}_INCLUDE_DIR ${header} ${ARGN})
  endif()
  if(${name}_INCLUDE_DIR)
    add_fetched_library(${name} ${${name}_INCLUDE_DIR} HEADERS .)
  endif()
endfunction()

macro(find_installed)
  if(NOT GPUTRACE_FETCH STREQUAL all)
    find_package(${ARGN} QUIET)
  endif()
endmacro()
