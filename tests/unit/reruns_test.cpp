// Pairing numbers across runs, and telling a shift from noise.
#include <fmt/format.h>

#include <random>

#include "launcher/reruns/pairing.h"
#include "launcher/reruns/shift.h"
#include "tests/support/catch.h"

namespace gputrace::test {
namespace {

/// What `other` has in place of each number in `own` that is marked by a '@' in front of it.
std::string paired(std::string own, const std::string& other) {
  std::vector<std::size_t> marks;
  for (std::size_t at = own.find('@'); at != std::string::npos; at = own.find('@')) {
    own.erase(at, 1);
    marks.push_back(at);
  }
  const std::vector<OutputStream> output{{"stdout", own}};
  std::vector<WantedNumber> wanted;
  for (const std::size_t at : marks) {
    const std::string_view rest = std::string_view(output[0].text).substr(at);
    const std::string_view text = rest.substr(0, rest.find_first_not_of("0123456789.,:"));
    wanted.push_back({text, readings_of_token(text).at(0).value});
  }
  std::vector<std::string> found;
  for (const auto& number :
       NumberPairing(output, wanted).in(std::vector<OutputStream>{{"stderr", other}}))
    found.push_back(number ? fmt::format("{:.6g}", number->value) : "-");
  return fmt::format("{}", fmt::join(found, " "));
}

TEST_CASE("numbers are paired by the text around them") {
  CHECK(paired("load @1.5 ms\nrun @2.5 ms\n", "run    70.25 ms\nnew 1.0 ms\nload 3.5 ms\n") ==
        "3.5 70.25");
  CHECK(paired("min/avg @1.5/@2.5 ms\n", "min/avg 10.5/20.5 ms\n") == "10.5 20.5");
  CHECK(paired("resnet: @1.5 ms\n", "vgg: 3.5 ms\n") == "-");
  CHECK(paired("took @0:00:00.000400\n", "took 0:01:02.500000\n") == "62.5");
  CHECK(paired("@1,234.5 img/s\n", "12.5 img/s\n") == "12.5");
}

TEST_CASE("a number in another unit is converted") {
  CHECK(paired("@12.5 us per loop\n", "2.5 ms per loop\n") == "2500");
  CHECK(paired("took @12.5ms\n", "took 1.5s\n") == "1500");
  CHECK(paired("@2.5 TFLOP/s\n", "800.0 GFLOP/s\n") == "0.8");
  CHECK(paired("Name (time in us)  Mean\ntest_a  @12.5\n",
               "Name (time in ms)  Mean\ntest_a  2.5\n") == "2500");
}

TEST_CASE("timestamps and ids shift no pair") {
  CHECK(paired("2026-01-02 12:00:01,123 [4711] step @1.5 ms\n2026-01-02 12:00:01,456 [4711] step "
               "@2.5 ms\n",
               "2026-01-02 12:00:00,999 [812] step 10.5 ms\n2026-01-02 12:00:01,123 [812] step "
               "20.5 ms\n") == "10.5 20.5");
  CHECK(paired("run 550e8400-e29b-41d4-a716-446655440000 in /tmp/tmpab_x/o took @1.5 ms\n",
               "run f47ac10b-58cc-abcd-a567-0e02b2c3d479 in /tmp/tmp9k2/o took 7.5 ms\n") == "7.5");
}

TEST_CASE("order shifts no pair") {
  CHECK(paired("n=256 @1.5 ms\nn=512 @2.5 ms\n", "n=512 20.5 ms\nn=256 10.5 ms\n") == "10.5 20.5");
  CHECK(paired("resnet18 @1.5 ms\nresnet50 @2.5 ms\n", "resnet50 20.5 ms\nresnet18 10.5 ms\n") ==
        "10.5 20.5");
  CHECK(paired("worker 1 n=256 @1.5 ms\nworker 2 n=512 @2.5 ms\n",
               "worker 1 n=512 20.5 ms\nworker 2 n=256 10.5 ms\n") == "10.5 20.5");
  CHECK(paired("size 256\ntook @1.5 ms\nsize 512\ntook @2.5 ms\n",
               "size 512\ntook 20.5 ms\nsize 256\ntook 10.5 ms\n") == "10.5 20.5");
}

TEST_CASE("a line that one run lacks shifts no pair") {
  CHECK(paired("n=256 @1.5 ms\nn=512 @2.5 ms\n", "n=512 20.5 ms\nn=1024 40.5 ms\n") == "- 20.5");
  CHECK(paired("step 1 @1.5 ms\nstep 2 @1.6 ms\nstep 3 @1.7 ms\n", "step 2 20.5 ms\n") ==
        "- 20.5 -");
  CHECK(paired("took @1.5 ms\ntook @90.5 ms\n", "took 900.5 ms\n") == "- -");
  CHECK(paired("took @1.5 ms\ntook @1.6 ms\ntook @1.4 ms\n", "took 20.5 ms\ntook 20.6 ms\n") ==
        "20.5 20.6 -");
}

Shift shift_between(double traced, const std::vector<double>& unchanged,
                    const std::vector<double>& changed, double quantum = 1e-6) {
  const auto numbers = [&](const std::vector<double>& values) {
    std::vector<Number> all;
    all.reserve(values.size());
    for (const double value : values) all.push_back({value, quantum});
    return all;
  };
  return shift_of({traced, quantum}, numbers(unchanged), numbers(changed));
}

Shift::Kind kind_of(double traced, const std::vector<double>& unchanged,
                    const std::vector<double>& changed, double quantum = 1e-6) {
  return shift_between(traced, unchanged, changed, quantum).kind;
}

TEST_CASE("the fewer the runs, the further a number must move") {
  using enum Shift::Kind;
  CHECK(kind_of(1.2, {1}, {90}) == beyond_noise);
  CHECK(kind_of(1, {1}, {1.5}) == unclear);
  CHECK(kind_of(1, {1, 1.02, 1.01}, {1.5, 1.52, 1.49}) == beyond_noise);
  CHECK(kind_of(3, {1}, {9}) == unclear);
  CHECK(kind_of(3, {1, 5}, {90, 91}) == beyond_noise);
  CHECK(kind_of(1.3, {1}, {1.02}) == none);
  CHECK(kind_of(0, {0}, {4.7}) == beyond_noise);
  CHECK(kind_of(INFINITY, {INFINITY}, {350}) == beyond_noise);
  CHECK(kind_of(0.01, {0.01}, {0.02}, 0.01) == unclear);
}

TEST_CASE("noise alone seldom passes for a shift") {
  const double deviation = GENERATE(0.05, 0.3, 1.0);
  const std::size_t runs = GENERATE(1U, 3U, 5U);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::lognormal_distribution noise(0.0, deviation);
  int shifts = 0;
  constexpr int trials = 5000;
  for (int trial = 0; trial < trials; ++trial) {
    const double traced = noise(random);
    std::vector<double> unchanged;
    std::vector<double> changed;
    const auto shift_after = [&](std::size_t rounds) {
      while (changed.size() < rounds) {
        unchanged.push_back(noise(random));
        changed.push_back(noise(random));
      }
      return shift_between(traced, unchanged, changed);
    };
    // By default, a large shift in the first round gets a second.
    const std::size_t rounds = runs == 1 && shift_after(1).is_large ? 2 : runs;
    if (shift_after(rounds).kind == Shift::Kind::beyond_noise) ++shifts;
  }
  CAPTURE(deviation, runs);
  CHECK(shifts <= trials / (deviation < 1 ? 200 : 100));
}

}  // namespace
}  // namespace gputrace::test
