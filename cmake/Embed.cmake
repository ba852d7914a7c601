# Makes the text of `path` a constant: `page.js` becomes `embedded::page_js` in "embedded/page.js.h".
function(embed path)
  cmake_path(GET path FILENAME file)
  string(MAKE_C_IDENTIFIER ${file} name)
  file(READ ${path} text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${file}.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace gputrace::embedded {
inline constexpr std::string_view @name@ = R"embedded(@text@)embedded";
}
]])
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endfunction()
