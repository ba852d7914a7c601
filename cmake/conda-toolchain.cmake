# conda-forge's compilers and glibc 2.28, which scripts/portable installs. The environment names
# their folder and the processor.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR $ENV{GPUTRACE_MACHINE})
set(tools $ENV{GPUTRACE_TOOLCHAIN}/bin/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu)
set(CMAKE_C_COMPILER ${tools}-gcc)
set(CMAKE_CXX_COMPILER ${tools}-g++)
set(CMAKE_STRIP ${tools}-strip)
