#include "detect/advice.hpp"

#include <gmock/gmock.h>

namespace hotkeyd {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// Half a second of a key with these rates.
Traffic key_with(double reads, double writes, double misses = 0) {
  return {.seconds = 0.5,
          .count = (reads + writes) / 2,
          .samples = HUGE_VAL,
          .qps = reads + writes,
          .reads = reads / 2,
          .writes = writes / 2,
          .lookups = reads / 2,
          .misses = misses / 2};
}

std::string advice_on(const Traffic& key, std::size_t clients = 1, bool cluster = true) {
  return advise({.rates = {key.qps}, .traffic = key}, {{}, clients, cluster, {}});
}

TEST(Advice, AStandaloneServerHasNowhereToPutCopiesOrParts) {
  for (const Traffic& key : {key_with(5900, 100), key_with(1200, 600), key_with(10, 4000)})
    EXPECT_THAT(advice_on(key, 1, false), Not(testing::ContainsRegex("copies|split")));
}

TEST(Advice, AFewSamplesBlameNobody) {
  Traffic key = key_with(2000, 0);
  key.clients = {{"10.0.0.7", 1000}};
  key.samples = 3;
  EXPECT_THAT(advice_on(key, 10), Not(HasSubstr("one client")));
}

TEST(Advice, ReadMostlyCountsTheRefillsOfEachCache) {
  Traffic key = key_with(5900, 100);
  key.clients = {{"a", 1000}, {"b", 1000}, {"c", 1000}};
  // (5900 - 3 * 100) / 6000; and 5900 / 7 + 100 is under 1000, which six copies are not.
  EXPECT_EQ(advice_on(key),
            "read-mostly: a local cache would absorb 93% at 100/s writes, or 7 copies would bring "
            "each under 1k/s");
  EXPECT_EQ(
      advice_on(key_with(1200, 600)),
      "read-mostly, but written too often to cache locally: 4 copies would bring each under 1k/s");
}

TEST(Advice, CopiesAreOfferedOnlyWhereTheyHelp) {
  for (const Traffic& key :
       {key_with(600, 0), key_with(50'000, 999), key_with(50'000, 1000), key_with(1e6, 0)})
    EXPECT_THAT(advice_on(key), testing::AllOf(StartsWith("read-mostly"), EndsWith("writes")));
}

TEST(Advice, WriteHotIgnoresAFewMisses) {
  EXPECT_THAT(advice_on(key_with(10, 4000, 10)), StartsWith("write-hot: 4k/s writes;"));
}

TEST(Advice, TellsAbsentFromExpiring) {
  EXPECT_THAT(advice_on(key_with(800, 0, 800)), StartsWith("absent: 100% of reads miss (800/s)"));
  EXPECT_THAT(advice_on(key_with(2000, 20, 400)), StartsWith("missing at each expiry: 20% "));
}

TEST(Advice, LargeNamesTheDirection) {
  Traffic key = key_with(50, 0);
  key.bytes_out = 25e6;
  EXPECT_THAT(advice_on(key), StartsWith("large: 1 MB a request, 50 MB/s in all"));
  EXPECT_THAT(advice_on(key), HasSubstr("read only"));
  std::swap(key.bytes_in, key.bytes_out);
  EXPECT_THAT(advice_on(key), HasSubstr("write only"));
}

TEST(Advice, RefusalsComeFirst) {
  Traffic key = key_with(2000, 0);
  key.errors = 800;
  EXPECT_THAT(advice_on(key), StartsWith("failing: 80% "));
  key.redirects = 1100;  // scaled up from the paired replies
  EXPECT_THAT(advice_on(key), StartsWith("redirected: 100% "));
}

TEST(Advice, NamesAClientOnlyAmongOthers) {
  Traffic key = key_with(2000, 0);
  key.client_names = {{"batch", 800}, {"web", 200}};
  EXPECT_THAT(advice_on(key), EndsWith("one client, batch, sends 80%: limit it"));
  key.client_names.pop_back();
  key.clients = {{"10.0.0.7", 1000}};
  EXPECT_THAT(advice_on(key), Not(HasSubstr("one client")));
  EXPECT_THAT(advice_on(key, 10), EndsWith("one client, 10.0.0.7 (batch), sends 100%: limit it"));
}

TEST(Advice, MakesSenseAtTheEdges) {
  const auto rates = {0.0, 1.0, 999.0, 1000.0, 1e7};
  for (const double reads : rates)
    for (const double writes : rates)
      for (const double misses : rates)
        EXPECT_THAT(advice_on(key_with(reads, writes, misses)),
                    Not(testing::ContainsRegex(
                        "inf|nan|-[0-9]|e[+]|([0-9]{4}|[2-9][0-9]{2}| [01])( copies)|[0-9]{4}%")));
  EXPECT_EQ(advice_on({}), "");
}

}  // namespace
}  // namespace hotkeyd
