// Which keys are hot, and why.
#include "observing.hpp"

namespace hotkeyd::simulation {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Rate, EvenLoadOverAMillionKeysFlagsNothing) {
  Simulation run({even_load(500'000, 1'000'000)}, {.pipeline = 16});
  run.run_until(15);
  EXPECT_THAT(run.changes(), IsEmpty());
  EXPECT_NEAR(run.view().commands, 5e6, 2e5);
  EXPECT_THAT(run.view().spells, IsEmpty());
}

TEST(Rate, AKeyWithoutPeersIsHot) {
  Simulation run({{.name = "k", .rate = 2000}});
  run.run_until(3);
  EXPECT_THAT(key_in(run, "k"), is_hot_by(Reason::rate));
}

TEST(Rate, FiveHotKeysDoNotHideEachOther) {
  std::vector<Stream> streams{even_load(20'000, 1000)};
  for (const char* name : {"a", "b", "c", "d", "e"})
    streams.push_back({.name = name, .rate = 2000});
  Simulation run(streams);
  run.run_until(3);
  EXPECT_THAT(ever(run, State::hot), ElementsAre("a", "b", "c", "d", "e"));
}

TEST(Rate, AmongEqualsOnlyTheHigherThresholdCounts) {
  for (const std::uint32_t period : {1, 64}) {
    Simulation run({even_load(100'000, 50), {.name = "k", .rate = 8000}}, {.period = period});
    run.run_until(3);
    EXPECT_THAT(ever(run, State::hot), ElementsAre("k")) << period;
  }
}

TEST(Rate, PeersCountEvenWhenASlotHoldsHardlyASampleOfEach) {
  // The fiftieth key has about 550/s, so none under 5,000/s is an outlier.
  const Stream steep{.name = "item:", .rate = 900'000, .keys = 20'000, .zipf_exponent = 1.66};
  Simulation run({steep}, {.period = 512});
  run.run_until(60);
  const std::set<std::string> hot = ever(run, State::hot);
  for (std::size_t rank = 1; rank <= 50; ++rank) {
    const double rate = steep.rate * steep.share_of(rank);
    if (rate > 2500 && rate < 10'000) continue;
    EXPECT_EQ(hot.contains(steep.key(rank)), rate > 2500) << rank;
  }
}

TEST(Rate, SamplingNoiseNeverMakesAKeyHot) {
  for (const std::uint32_t pipeline : {1, 16}) {
    Simulation run({even_load(10'000), {.name = "k", .rate = 800}},
                   {.period = 64, .pipeline = pipeline, .mixed = false});
    run.run_until(1800);
    EXPECT_THAT(ever(run, State::hot), IsEmpty()) << pipeline;
  }
}

TEST(Rate, TheThresholdIsConfigurable) {
  const std::vector<Stream> streams{{.name = "k", .rate = 200}};
  Simulation usual(streams);
  Simulation lowered(streams, {}, 1, {.thresholds = {.rate = 100}});
  usual.run_until(3);
  lowered.run_until(3);
  EXPECT_THAT(usual.changes(), IsEmpty());
  EXPECT_THAT(key_in(lowered, "k"), is_hot_by(Reason::rate));
}

TEST(Rate, TheClientThatLoopsIsNamed) {
  std::vector<Stream> streams{{.name = "k", .rate = 5000, .client = 7}};
  for (std::uint8_t client = 1; client <= 10; ++client) {
    streams.push_back({.name = "item:", .rate = 1000, .keys = 1000, .client = client});
    streams.push_back({.name = "k", .rate = 20, .client = client});
  }
  Simulation run(streams);
  run.run_until(3);
  const KeyView key = key_in(run, "k");
  EXPECT_EQ(key.clients.at(0).name, "10.0.0.7");
  EXPECT_GT(key.clients.at(0).count, 0.9 * key.count);
  EXPECT_THAT(key.spell->advice, testing::HasSubstr("10.0.0.7"));
}

const std::vector<Stream> kLargeAndSmall{{.name = "large", .rate = 50, .value_bytes = 1'000'000},
                                         {.name = "small", .rate = 10'000, .value_bytes = 10}};

TEST(Bandwidth, ALargeValueAndABusyOneAreHotForDifferentReasons) {
  Simulation run(kLargeAndSmall, {.period = 1});
  run.run_until(2);
  EXPECT_THAT(key_in(run, "large"), is_hot_by(Reason::bandwidth));
  EXPECT_THAT(key_in(run, "small"), is_hot_by(Reason::rate));
}

TEST(Bandwidth, SparseSamplesConfirmOverLongerPeriodsAndStayHot) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Simulation run(kLargeAndSmall, {.period = 32}, seed);
    run.run_until(60);
    EXPECT_LT(run.first("large", State::hot).value_or(60), 25) << seed;
    EXPECT_THAT(key_in(run, "large"), is_hot_by(Reason::bandwidth)) << seed;
    EXPECT_EQ(run.view().totals.hot_spells, 2) << seed;
  }
}

TEST(Bandwidth, ALuckyLargeSampleIsNotHot) {
  Simulation run({even_load(10'000), {.name = "large", .rate = 5, .value_bytes = 1'000'000}},
                 {.period = 64});
  run.run_until(1800);
  EXPECT_THAT(ever(run, State::hot), IsEmpty());
}

TEST(Misses, NeedABusyKeyAndAHighRatio) {
  Simulation run({even_load(10'000),
                  {.name = "absent", .rate = 750, .miss_ratio = 0.4},
                  {.name = "present", .rate = 750, .miss_ratio = 0.1},
                  {.name = "slow", .rate = 350, .miss_ratio = 1}});
  run.run_until(20);
  EXPECT_THAT(ever(run, State::hot), ElementsAre("absent"));
  EXPECT_THAT(key_in(run, "absent"), is_hot_by(Reason::misses));
}

TEST(Misses, AreAShareOfReadsAlone) {
  Simulation run({{.name = "k", .rate = 800, .write_share = 0.8, .miss_ratio = 0.5}});
  run.run_until(3);
  EXPECT_THAT(key_in(run, "k"), is_hot_by(Reason::misses));
}

std::vector<Stream> surge_at(double time) {
  return {even_load(5000), {.name = "k", .rate = 50}, {.name = "k", .rate = 700, .begin = time}};
}

TEST(Surge, IsCaughtBelowTheRateThreshold) {
  Simulation run(surge_at(70));
  run.run_until(72);
  EXPECT_THAT(ever(run, State::hot), ElementsAre("k"));
  EXPECT_THAT(key_in(run, "k"), is_hot_by(Reason::surge));
}

TEST(Surge, NeedsAMinuteOfHistory) {
  Simulation run(surge_at(45));
  run.run_until(59);
  EXPECT_THAT(ever(run, State::hot), IsEmpty());
}

TEST(Surge, IsNotAllTrafficGrowingEvenly) {
  // Eightfold, the key's rate alone would pass for a surge.
  for (const double growth : {3, 8}) {
    const double rate = 800 / growth;
    Simulation run({even_load(10 * rate),
                    {.name = "k", .rate = rate},
                    {.name = "item:", .rate = 10 * (800 - rate), .begin = 70, .keys = 100'000},
                    {.name = "k", .rate = 800 - rate, .begin = 70}});
    run.run_until(80);
    EXPECT_NEAR(key_in(run, "k").qps, 800, 80);
    EXPECT_THAT(ever(run, State::hot), IsEmpty()) << growth;
  }
}

TEST(Surge, IsNotTheOtherTrafficStopping) {
  Simulation run(
      {{.name = "item:", .rate = 20'000, .end = 70, .keys = 100'000}, {.name = "k", .rate = 700}});
  run.run_until(80);
  EXPECT_EQ(key_in(run, "k").share, 1);
  EXPECT_THAT(ever(run, State::hot), IsEmpty());
}

}  // namespace
}  // namespace hotkeyd::simulation
