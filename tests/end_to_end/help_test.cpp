// What helps a user along: explain, doctor, the manual page, completion, progress and the packages.
#include <regex>

#include "launcher/rules/rule.h"
#include "tests/support/catch.h"
#include "tests/support/shell.h"
#include "trace/cupti_places.h"

namespace gputrace::test {
namespace {

TEST_CASE("every rule is explained, with wrong and right code and its false alarms") {
  const Shell shell;
  const std::string list = shell.run("gputrace explain").out;
  for (const Rule* rule : all_rules()) {
    const std::string name(rule->name);
    CAPTURE(name);
    CHECK(has(list, name + ' '));
    const std::string text = shell.run("gputrace explain " + name).out;
    const std::string comment = has(text, "# wrong") ? "# " : "// ";
    for (const char* part : {"wrong", "right"}) CHECK(has(text, comment + part));
    CHECK(has(text, "False alarm"));
    CHECK_FALSE(has(text, "`"));
  }
  const Outcome unknown = shell.run("gputrace explain no-sync");
  CHECK(unknown.status == 2);
  CHECK(has(unknown.err, "the nearest is host-timer-no-sync"));
}

TEST_CASE("doctor finds a working machine ready", "[driver]") {
  const Outcome outcome = Shell(Shell::Driver::either).run("gputrace doctor");
  CHECK(outcome.status == 0);
  for (const char* line : {"ok  preloading", "ok  driver", "ok  CUPTI", "ok  OpenCL"})
    CHECK(has(outcome.out, line));
}

TEST_CASE("doctor names what is missing") {
  const Shell shell(Shell::Driver::fake);
  CHECK(has(shell.run("GPUTRACE_CUPTI=/missing gputrace doctor").out,
            "no  CUPTI       CUPTI could not be loaded"));
  CHECK(has(shell.run("TMPDIR=/missing gputrace doctor").out, "no  preloading"));
  const Outcome bare = shell.run("FAKE_NO_DEVICE=1 OCL_ICD_VENDORS=tmp gputrace doctor");
  CHECK(bare.status == 1);
  CHECK(has(bare.out, "cudaErrorNoDevice"));
}

TEST_CASE("CUPTI is chosen by the GPU too, and doctor names the one to install") {
  const Shell shell(Shell::Driver::fake);
  const auto doctor = [&](const std::string& settings) {
    return shell.run(settings + " gputrace doctor | tr -s ' \\n' ' '").out;
  };
  for (const std::string sm : {"103", "110"}) {
    CHECK(has(doctor("FAKE_SM=" + sm), "ok CUPTI"));
    CHECK(has(doctor("GPUTRACE_CUPTI=/missing FAKE_SM=" + sm),
              "`pip install 'nvidia-cuda-cupti<13.1'`"));
  }
  CHECK(trace::cupti_names(13000, std::array{103}) == Strings{"libcupti.so.13"});
  CHECK(trace::cupti_names(13000, std::array{70}) == Strings{"libcupti.so.12"});
  CHECK(trace::cupti_names(12080, std::array{120}) == Strings{"libcupti.so.12"});
  CHECK(trace::cupti_names(13000, std::array{90}) == Strings{"libcupti.so.13", "libcupti.so.12"});
}

TEST_CASE("doctor says how to get CUPTI, and a Python environment's is found") {
  const Shell shell(Shell::Driver::fake);
  CHECK(has(shell.run("GPUTRACE_CUPTI=/missing gputrace doctor | tr -s ' \\n' ' '").out,
            "`pip install nvidia-cuda-cupti-cu12`"));
  const std::string wheel =
      shell.file("an [env]/lib/python3.12/site-packages/nvidia/cuda_cupti/lib/");
  std::filesystem::create_directories(wheel);
  const std::string bin = shell.file("an [env]/bin");
  std::filesystem::create_directories(bin);
  CHECK(std::ranges::any_of(trace::cupti_folders(bin), [&](const std::string& folder) {
    std::error_code missing;
    return std::filesystem::equivalent(folder, wheel, missing);
  }));
}

TEST_CASE("the manual page and the usage page name every option") {
  const Shell shell;
  const std::string help = shell.run("gputrace --help").out;
  const std::string page = shell.run(R"(sed 's/\\-/-/g' $BUILD/share/gputrace.1)").out;
  const std::string usage = shell.run("cat $BUILD/tests/source/docs/usage.md").out;
  const std::regex option("--[a-z][-a-z]*");
  for (std::sregex_iterator found(help.begin(), help.end(), option);
       found != std::sregex_iterator(); ++found) {
    CAPTURE(found->str());
    CHECK(has(page, found->str()));
    CHECK(has(usage, found->str()));
  }
}

TEST_CASE("bash completes options, values and rules, and leaves the program's arguments alone") {
  const auto [words, completion] =
      GENERATE(table<std::string, std::string>({{"--perf", "--perfetto"},
                                                {"--fail-on w", "warning"},
                                                {"explain cold", "cold-start"},
                                                {"-q doct", "doctor"},
                                                {"--lines doct", "doctor"},
                                                {"verify --pat", "--patch"},
                                                {"verify ./app --pat", ""},
                                                {"report t --sar", "--sarif"},
                                                {"./app --perf", ""},
                                                {"-o doct", ""}}));
  const Outcome outcome = Shell().run(
      "source $BUILD/share/gputrace.bash; COMP_WORDS=(gputrace " + words +
      "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gputrace gputrace; echo -n ${COMPREPLY[@]}");
  CHECK(outcome.out == completion);
}

TEST_CASE("zsh and fish complete as bash does") {
  const auto [words, completion] =
      GENERATE(table<std::string, std::string>({{"--mark", "--markdown"},
                                                {"--fail-on w", "warning"},
                                                {"explain cold", "cold-start"},
                                                {"-q doct", "doctor"},
                                                {"verify --pat", "--patch"},
                                                {"verify ./app --pat", ""},
                                                {"report t --sar", "--sarif"},
                                                {"-o doct", ""}}));
  const std::string line = "gputrace " + words;
  const Shell shell;
  CHECK(shell
            .run("HOME=$PWD fish -N -c 'source $BUILD/share/gputrace.fish; complete -C \"" + line +
                 "\"' | cut -f 1 | tr -d '\\n'")
            .out == completion);
  const std::string completed =
      completion.empty() ? line : line.substr(0, line.rfind(' ') + 1) + completion + ' ';
  CHECK(shell
            .run("cp $BUILD/share/gputrace.zsh _gputrace; timeout 60 zsh -f "
                 "$BUILD/tests/source/tests/programs/complete.zsh $PWD '" +
                 line + "'")
            .out == '<' + completed + ">\n");
}

TEST_CASE("a terminal shows progress once a second has passed") {
  const Outcome outcome = Shell().run(R"(gputrace -o t true; mkfifo slow; (sleep 2; cat t) >slow &
      script -qec 'gputrace report slow; gputrace report t' /dev/null)");
  CHECK(occurrences(outcome.out, "reading the trace (1 s)") == 1);
  CHECK(occurrences(outcome.out, "no GPU use was seen") == 2);
}

TEST_CASE("the tarball and the Debian package each catch the 0.00000 ms bug", "[unsanitized]") {
  const std::string unpack = GENERATE(
      "cpack -G TGZ --config $BUILD/CPackConfig.cmake -B . && tar xf *.tar.gz && mv gputrace-*/ "
      "root",
      "cpack -G DEB --config $BUILD/CPackConfig.cmake -B . && dpkg-deb -x *.deb all && mv all/usr "
      "root");
  const Outcome outcome = Shell().run(
      unpack +
      " && ls root/share/man/man1/gputrace.1 root/share/bash-completion/completions/gputrace &&"
      "root/bin/gputrace --json report.json opencl_sample_event_not_ready");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.objections() == Strings{"event-not-ready error"});
}

}  // namespace
}  // namespace gputrace::test
