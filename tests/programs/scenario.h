// A test program is a list of scenarios, and its argument names the one to run.
#pragma once

#include <cstdio>
#include <map>
#include <string>

inline std::map<std::string, void (*)()>& scenarios() {
  static std::map<std::string, void (*)()> all;
  return all;
}

#define SCENARIO(name)                                                      \
  static void name();                                                       \
  static const bool name##_is_listed = (scenarios()[#name] = (name), true); \
  static void name()

/// Evaluates a call and prints the line on which it stands, for the test to compare.
#define AT_LINE(call) ((void)(call), (void)std::printf("line %d\n", __LINE__))

inline int run_scenario(int argc, char** argv) {
  if (argc < 2 || !scenarios().contains(argv[1])) return 64;
  scenarios()[argv[1]]();
  return 0;
}
