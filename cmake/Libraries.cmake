# The launcher's libraries: the machine's own, or else compiled in from their sources.
set(Boost_USE_STATIC_LIBS ON)
find_installed(Boost 1.74 COMPONENTS program_options)
if(NOT TARGET Boost::program_options)
  fetch(boost NEEDED "Boost.Program_options 1.74 or later (libboost-program-options-dev)"
    DEBIAN b/boost1.83/boost1.83_1.83.0.orig.tar.xz LICENSES LICENSE_1_0.txt
    SHA256 404df4b4072fc7f2d4483d4fc2d61ff6f554dd80c9a812652684d5952e881c91)
  # Each of its parts has an include folder, and these are the ones that are used.
  set(parts algorithm any assert beast bind concept_check config container container_hash conversion
    core describe detail function function_types fusion integer intrusive io iterator lexical_cast
    move mp11 mpl numeric/conversion optional predef preprocessor program_options range smart_ptr
    static_assert stl_interfaces throw_exception tokenizer tuple type_index type_traits typeof
    utility array exception)
  list(TRANSFORM parts APPEND /include)
  add_fetched_library(boost ${boost_SOURCE_DIR}/libs HEADERS ${parts} SOURCES program_options/src/*.cpp)
  add_library(Boost::program_options ALIAS boost)
endif()

find_installed(fmt 9)
if(NOT TARGET fmt::fmt)
  fetch(fmt NEEDED "{fmt} 9 or later (libfmt-dev)" LICENSES LICENSE.rst
    DEBIAN f/fmtlib/fmtlib_10.1.1+ds1.orig.tar.gz
    SHA256 7000f214d2628f04174822f8048c573f1608194408d7931121595a03f1c18a17)
  add_fetched_library(fmt ${fmt_SOURCE_DIR} HEADERS include SOURCES src/format.cc)
  add_library(fmt::fmt ALIAS fmt)
endif()

find_installed(nlohmann_json 3.11)
if(NOT TARGET nlohmann_json::nlohmann_json)
  fetch(json NEEDED "JSON for Modern C++ 3.11 or later (nlohmann-json3-dev)" LICENSES LICENSE.MIT
    DEBIAN n/nlohmann-json3/nlohmann-json3_3.11.3.orig.tar.gz
    SHA256 0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406)
  add_fetched_library(json ${json_SOURCE_DIR} HEADERS include)
  add_library(nlohmann_json::nlohmann_json ALIAS json)
endif()

find_headers(protozero protozero/pbf_writer.hpp)
if(NOT TARGET protozero)
  fetch(protozero NEEDED "protozero (libprotozero-dev)" LICENSES LICENSE.md LICENSE.from_folly
    DEBIAN p/protozero/protozero_1.8.1.orig.tar.gz
    SHA256 6c7a896f1dc08435e8cd4f3780ff688cd0bfce6890599b755f6f3cb36398dc25)
  add_fetched_library(protozero ${protozero_SOURCE_DIR} HEADERS include)
endif()

find_installed(ZLIB)
if(NOT TARGET ZLIB::ZLIB)
  fetch(zlib NEEDED "zlib (zlib1g-dev)" LICENSES LICENSE
    DEBIAN z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
    SHA256 60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb)
  add_fetched_library(zlib ${zlib_SOURCE_DIR} HEADERS . SOURCES *.c)
  target_compile_definitions(zlib PRIVATE HAVE_UNISTD_H)
  target_compile_options(zlib PRIVATE -O2)
  add_library(ZLIB::ZLIB ALIAS zlib)
endif()

find_installed(PkgConfig)
if(PKG_CONFIG_FOUND AND NOT GPUTRACE_FETCH STREQUAL all)
  pkg_check_modules(libdw QUIET IMPORTED_TARGET libdw)
endif()
if(NOT TARGET PkgConfig::libdw)
  fetch(elfutils NEEDED "elfutils' libdw (libdw-dev)" LICENSES COPYING-LGPLV3 COPYING
    DEBIAN e/elfutils/elfutils_0.192.orig.tar.bz2
    SHA256 616099beae24aba11f9b63d86ca6cc8d566d968b802391334c91df54eab416b4)
  # Its own build needs make and m4.
  add_fetched_library(elfutils ${elfutils_SOURCE_DIR} HEADERS libelf libdw
    SOURCES libelf/*.c libdw/*.c libdwfl/*.c libdwelf/*.c libebl/*.c backends/*_*.c libcpu/bpf_disasm.c
            lib/crc32*.c lib/eu-search.c lib/next_prime.c)
  get_target_property(sources elfutils SOURCES)
  list(FILTER sources EXCLUDE REGEX "/(bzip2|lzma|zstd|x86_corenote)\\.c$")
  set_target_properties(elfutils PROPERTIES SOURCES "${sources}" C_STANDARD 11)
  set(headers ${PROJECT_BINARY_DIR}/elfutils)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/elfutils_config.h ${headers}/private/config.h COPYONLY)
  foreach(header libdw/libdw.h libdwfl/libdwfl.h)
    file(COPY ${elfutils_SOURCE_DIR}/${header} DESTINATION ${headers}/elfutils)
  endforeach()
  set(folders . lib libasm libcpu libdwelf libdwfl libebl)
  list(TRANSFORM folders PREPEND ${elfutils_SOURCE_DIR}/)
  target_include_directories(elfutils SYSTEM PUBLIC ${headers} PRIVATE ${headers}/private ${folders})
  target_compile_definitions(elfutils PRIVATE _GNU_SOURCE HAVE_CONFIG_H NDEBUG)
  target_link_libraries(elfutils PRIVATE ZLIB::ZLIB)
  add_library(PkgConfig::libdw ALIAS elfutils)
endif()
