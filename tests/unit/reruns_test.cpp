// Pairing numbers across runs, and telling a move from noise.
#include <fmt/format.h>

#include <random>

#include "launcher/reruns/movement.h"
#include "launcher/reruns/pairing.h"
#include "launcher/ties/limits.h"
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

Number exact(double value) { return {value, 0}; }

TEST_CASE("a move counts if a run with the same or nearly the same clocks does not have it") {
  const auto is_proved = [](const Versions& number) {
    return movement_of(number).chance <= limits::chance_of_moved_number;
  };
  const Number traced = exact(4.2);
  CHECK(is_proved({.traced = traced, .true_lengths = traced, .stretched = exact(4.5)}));
  CHECK(is_proved({.traced = traced, .stretched = exact(4.5), .same_clocks = traced}));
  CHECK_FALSE(is_proved({.traced = traced, .stretched = exact(4.5)}));
  CHECK_FALSE(is_proved({.traced = traced, .stretched = exact(4.5), .same_clocks = exact(4.1)}));
  // The last digit hides how near the two are.
  CHECK_FALSE(is_proved({{4.2, 0.1}, Number{4.2, 0.1}, Number{4.5, 0.1}}));

  const double faulty = GENERATE(0.02, 0.0, INFINITY);
  const Versions number{exact(faulty), exact(40), exact(40.04), {}, 1.1 * faulty};
  CHECK(is_proved(number));
  CHECK(std::abs(movement_of(number).by_faults) > 7);
  CHECK(movement_of(number).by_stretch == Approx(0.001).epsilon(0.001));
}

TEST_CASE("what only the first run has, and what takes two values, is no move") {
  const Number many{120};
  const Number few{7};
  CHECK(movement_of({many, few, few, {}, few.value, few.value}).chance == 1);
  CHECK(movement_of({many, few, few, {}, many.value, few.value}).chance == 1);
}

TEST_CASE("noise seldom passes for a move") {
  const double deviation = GENERATE(0.05, 0.3, 1.0);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::lognormal_distribution noise(0.0, deviation);
  int moves = 0;
  constexpr int trials = 20'000;
  for (int trial = 0; trial < trials; ++trial) {
    const Versions number{exact(noise(random)), exact(noise(random)), exact(noise(random)), {},
                          noise(random),        noise(random)};
    if (movement_of(number).chance <= limits::chance_of_moved_number) ++moves;
  }
  CAPTURE(deviation);
  CHECK(moves <= trials / 200);
}

}  // namespace
}  // namespace gputrace::test
