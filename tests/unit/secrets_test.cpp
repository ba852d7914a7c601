// Credentials in printed lines and in source lines.
#include "launcher/support/secrets.h"

#include "tests/support/catch.h"

namespace gputrace::test {
namespace {

std::string masked(std::string line, TextKind kind = TextKind::output) {
  mask_secrets(line, kind);
  return line;
}

TEST_CASE("the value of a credential is masked") {
  CHECK(masked("Namespace(api_key='abc123xyz', n=8)") == "Namespace(api_key='***', n=8)");
  CHECK(masked(R"({"HF_TOKEN": "hf_made_up", "ms": 1.5})") == R"({"HF_TOKEN": "***", "ms": 1.5})");
  CHECK(masked("run --api-key made_up --n 3") == "run --api-key *** --n 3");
  CHECK(masked("Authorization: Bearer 3f9a77c1 took 2 ms") ==
        "Authorization: Bearer *** took 2 ms");
  CHECK(masked("https://me:hunter2@host/a 5") == "https://***@host/a 5");
  CHECK(masked("login(token='made_up')", TextKind::source) == "login(token='***')");
}

TEST_CASE("a time for each token, and a name in source, are not masked") {
  for (const char* line : {"ms per token: 12.345678", "time_per_token=1.234567ms",
                           "token 123456 in", "first token: prefill_ms=3.1",
                           "per token: prefill 3.1 ms", "tokens: 1234567, https://host/a@b"})
    CHECK(masked(line) == line);
  CHECK(masked("token = sample(logits)", TextKind::source) == "token = sample(logits)");
}

}  // namespace
}  // namespace gputrace::test
