// The count of work, from the real hooks: transfers, matrix products and counters.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Strings verdicts_on_claims(const Outcome& outcome) {
  Strings all;
  for (const auto& claim : outcome.report.at("claims")) all.push_back(claim["verdict"]);
  return all;
}

TEST_CASE("the bytes of each kind of OpenCL transfer are known", "[opencl]") {
  const Outcome right = Shell().run("traced opencl_transfers 1");
  for (const auto& [name, mebibytes] :
       {std::pair("write", 256), {"copy", 256}, {"fill", 256}, {"rectangle", 128}}) {
    CAPTURE(name);
    CHECK(right.claim(name)["count"]["source"] == "transfers");
    CHECK(right.claim(name)["count"]["observed"] == mebibytes << 20);
  }
  CHECK(has(right.err, "all 4 printed numbers are right"));

  const Outcome wrong = Shell().run("traced opencl_transfers 0.25");
  CHECK(wrong.claim("write")["rule"] == "wrong-count");
  CHECK(wrong.claim("write")["corrected"] == Approx(4 * wrong.printed("write:")).epsilon(0.01));
  CHECK(has(wrong.report["findings"].dump(), "elements, not bytes, or the work of one repeat"));
}

TEST_CASE("each kind of matrix product has its operations", "[driver][native]") {
  const Shell shell(Shell::Driver::either);
  const Outcome right = shell.run("traced product_scenarios each_kind");
  for (const auto& [name, times] : {std::pair("single", 1),
                                    {"complex", 4},
                                    {"strided", 3},
                                    {"typed", 1},
                                    {"longest", 3},
                                    {"light", 1}}) {
    CAPTURE(name);
    CHECK(right.claim(name)["count"]["source"] == "matrix-products");
    CHECK(right.claim(name)["count"]["observed"] == 5.0 * times * 2 * 4096 * 2048 * 1024);
  }
  CHECK(has(right.err, "all 6 printed numbers are right"));

  const Outcome wrong = shell.run("BUG=1 traced product_scenarios each_kind");
  CHECK(wrong.claim("complex")["rule"] == "wrong-count");
  CHECK(has(wrong.report["findings"].dump(), "multiply-adds, not FLOPs?"));
}

TEST_CASE("verify finds a matrix product on zeros", "[driver][native]") {
  const auto verified = [](const std::string& arguments) {
    return Shell(Shell::Driver::either).run("gputrace verify --json report.json " + arguments);
  };
  CHECK(verified("product_scenarios on_zeros").objections() == Strings{"trivial-input warning"});
  const Outcome on_data = verified("product_scenarios on_data");
  CHECK(on_data.objections().empty());
  CHECK(on_data.report["reruns"]["inspected"] == 1);
  CHECK(verified("--no-replay product_scenarios on_zeros").report["reruns"]["inspected"] == 0);
}

Outcome count_work(const std::string& scenario, const std::string& settings = "") {
  return run_on_fake(settings + " gputrace verify --count-work -o t counter_scenarios " + scenario +
                     " && gputrace report --json report.json t 2>/dev/null");
}

TEST_CASE("the counters bear out a count, or refute one that is too high") {
  const Outcome exact = count_work("exact");
  CHECK(exact.claim("size 4")["count"]["observed"] == Approx(20e9));
  CHECK(exact.claim("arithmetic 1")["count"]["observed"] == Approx(20e9));
  CHECK(exact.claim("arithmetic 1")["count"]["source"] == "counters");
  CHECK(has(exact.err, "Counted by the GPU"));
  CHECK(has(exact.err, "all 4 printed numbers are right\n"));

  const Outcome doubled = count_work("doubled");
  CHECK(verdicts_on_claims(doubled) == Strings(4, "refuted"));
  CHECK(doubled.claim("size 1")["rule"] == "wrong-count");
  CHECK(doubled.claim("size 1")["corrected"] ==
        Approx(doubled.printed("size 1:") / 2).epsilon(0.01));

  CHECK(has(count_work("halved").err, "all 4 printed numbers are timed correctly\n"));
}

TEST_CASE("where counters are refused, verify says how to allow them, and its verdicts stand") {
  const Outcome outcome = count_work("doubled", "FAKE_CUPTI=no_counters");
  CHECK(outcome.gaps() == Strings{"work-not-counted"});
  CHECK(has(outcome.err, "NVreg_RestrictProfilingToAdminUsers=0"));
  CHECK(verdicts_on_claims(outcome) == Strings(4, "confirmed"));
}

TEST_CASE("no counter is read unless the user asks") {
  const Outcome outcome =
      run_on_fake("gputrace verify --json report.json counter_scenarios doubled");
  CHECK(outcome.report["reruns"]["inspected"] == 0);
  CHECK(has(outcome.err, "all 4 printed numbers are timed correctly\n"));
  CHECK(has(run_on_fake("gputrace verify --count-work --no-cupti true").err, "exclude each other"));
}

}  // namespace
}  // namespace gputrace::test
