# Makes the manual page and the shells' completions from the text of --help.
file(READ launcher/cli/help.txt help)
set(help "\n${help}")

string(REGEX REPLACE "\n([A-Z][a-z ]+):" "\n.SH \\1" page "${help}")
string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \\1\n" page "${page}")
string(REGEX REPLACE "\n\n" "\n" page "${page}")
string(REPLACE "-" "\\-" page "${page}")
file(CONFIGURE OUTPUT share/gputrace.1 @ONLY CONTENT [[
.TH GPUTRACE 1 "" "gputrace @PROJECT_VERSION@"
.SH Name
gputrace \- check whether the GPU timings that a program prints are true@page@]])

# Sets `result` to the words that `word` finds in the parts of the help that `part` finds.
function(words_in_help result part word)
  string(REGEX MATCHALL "${part}" found "${help}")
  string(REGEX MATCHALL "${word}" found "${found}")
  string(REGEX REPLACE "(;|gputrace| )+" " " found "${found}")
  string(STRIP "${found}" found)
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

words_in_help(commands "\n  gputrace [a-z]+" "[a-z]+")
words_in_help(options "\n  (-., )?--[a-z-]+" "--[a-z-]+")
words_in_help(options_with_values "\n  (-., )?--[a-z-]+ [A-Z]" "-[a-z-]+")
set(levels "error warning unchecked")
set(ranges "cuda-profiler nvtx:")
foreach(shell bash fish zsh)
  configure_file(packaging/completion.${shell} share/gputrace.${shell} @ONLY)
endforeach()

install(FILES ${PROJECT_BINARY_DIR}/share/gputrace.1 DESTINATION share/man/man1)
install(FILES ${PROJECT_BINARY_DIR}/share/gputrace.bash DESTINATION share/bash-completion/completions
        RENAME gputrace)
install(FILES ${PROJECT_BINARY_DIR}/share/gputrace.fish DESTINATION share/fish/vendor_completions.d)
install(FILES ${PROJECT_BINARY_DIR}/share/gputrace.zsh DESTINATION share/zsh/site-functions RENAME _gputrace)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS launcher/cli/help.txt)
