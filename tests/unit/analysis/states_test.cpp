// A key's way from normal to hot and back, and what is kept of it.
#include "observing.hpp"

namespace hotkeyd::simulation {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Starts that fall all over a slot, and all over a tick.
class AnyPhase : public testing::TestWithParam<int> {
 protected:
  const double begin_ = 1 + (GetParam() * 0.021);
};
INSTANTIATE_TEST_SUITE_P(States, AnyPhase, testing::Range(0, 24));

TEST_P(AnyPhase, RisesWithinAQuarterSecondAndIsHotWithinTwo) {
  for (const double others : {0, 2000, 100'000}) {
    const double rate = others > 10'000 ? 5000 : 2000;
    Simulation run({even_load(others), {.name = "k", .rate = rate, .begin = begin_}}, {},
                   GetParam());
    run.run_until(4);
    ASSERT_THAT(states_of(run, "k"), ElementsAre(State::rising, State::hot)) << others;
    EXPECT_LE(*run.first("k", State::rising) - begin_, 0.25) << others;
    EXPECT_LE(*run.first("k", State::hot) - begin_, 2) << others;
    EXPECT_GT(*run.first("k", State::hot) - begin_, 1) << others;
    EXPECT_NEAR(seconds_of(key_in(run, "k").spell->onset), begin_, 0.25) << others;
  }
}

TEST_P(AnyPhase, ASpikeRisesButIsNeverConfirmed) {
  Simulation run(
      {even_load(1000), {.name = "k", .rate = 50'000, .begin = begin_, .end = begin_ + 0.4}}, {},
      GetParam());
  run.run_until(9);
  EXPECT_GT(key_in(run, "k").qps, 1000);
  run.run_until(30);
  EXPECT_THAT(states_of(run, "k"), ElementsAre(State::rising, State::normal));
}

TEST(States, AHotKeyCoolsOnlyWellBelowTheThreshold) {
  Simulation run({{.name = "k", .rate = 2000, .end = 3},
                  {.name = "k", .rate = 850, .begin = 3, .end = 20},
                  {.name = "k", .rate = 500, .begin = 20, .end = 25},
                  {.name = "k", .rate = 850, .begin = 25}});
  run.run_until(40);
  EXPECT_THAT(states_of(run, "k"), ElementsAre(State::rising, State::hot, State::cooled));
  EXPECT_EQ(run.first("k", State::cooled), 21.5);
}

TEST(States, APauseOfASecondDoesNotEndASpell) {
  Simulation run({{.name = "k", .rate = 2000, .end = 3}, {.name = "k", .rate = 2000, .begin = 4}});
  run.run_until(8);
  EXPECT_THAT(states_of(run, "k"), ElementsAre(State::rising, State::hot));
}

TEST(States, WhenTheTrafficStopsTheKeyCoolsAndLeavesTheWindow) {
  Simulation run({{.name = "k", .rate = 2000, .end = 10}});
  run.run_until(15);
  EXPECT_EQ(run.first("k", State::cooled), 11.5);
  EXPECT_EQ(key_in(run, "k").state, State::normal);
  EXPECT_NEAR(key_in(run, "k").qps, 1000, 110);
  run.run_until(22);
  EXPECT_THAT(run.view().keys, IsEmpty());
}

TEST(States, AHeavilySampledKeyCoolsSoonAfterItStops) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    Simulation run({{.name = "k", .rate = 50'000, .end = 30}}, {.period = 1000}, seed);
    run.run_until(35);
    EXPECT_THAT(states_of(run, "k"), ElementsAre(State::rising, State::hot, State::cooled));
    EXPECT_LE(run.first("k", State::cooled).value_or(HUGE_VAL), 33.5);
  }
}

TEST(States, EachOfManyShortLivedKeysIsCaught) {
  std::vector<Stream> streams;
  streams.reserve(600);  // more than the detector follows at once
  for (double second = 0; streams.size() < 600; ++second)
    streams.push_back({.name = std::to_string(streams.size()),
                       .rate = 10'000,
                       .begin = second,
                       .end = second + 3});
  Simulation run(streams, {.period = 64});
  run.run_until(605);
  EXPECT_EQ(ever(run, State::hot).size(), streams.size());
}

TEST(Spells, KeepTheirOnsetAndPeak) {
  Simulation run({{.name = "k", .rate = 2000, .begin = 1.2},
                  {.name = "k", .rate = 6000, .begin = 5, .end = 6}},
                 {.period = 1});
  run.run_until(20);
  const Spell verdict = *key_in(run, "k").spell;
  EXPECT_NEAR(seconds_of(verdict.onset), 1.2, 0.1);
  EXPECT_NEAR(verdict.rates[kRequests], 2000, 20);
  EXPECT_NEAR(verdict.peaks[kRequests], 8000, 80);
  EXPECT_NEAR(verdict.peaks[kBytes], 8000 * Stream{}.mean_bytes(), 8000);
}

TEST(Spells, ASecondOneStartsAfresh) {
  Simulation run({{.name = "k", .rate = 9000, .end = 3}, {.name = "k", .rate = 2000, .begin = 10}});
  run.run_until(13);
  const ServerView view = run.view();
  EXPECT_EQ(view.totals.hot_spells, 2);
  EXPECT_NEAR(seconds_of(view.spells.at(0)->onset), 10, 0.1);
  EXPECT_NEAR(view.spells.at(0)->peaks[kRequests], 2000, 20);
}

TEST(Spells, ABurstIsStillShownHalfAMinuteLaterButNotForEver) {
  Simulation run({even_load(1000), {.name = "k", .rate = 10'000, .begin = 1.3, .end = 4.3}});
  run.run_until(35);
  const std::vector<SpellPtr> spells = run.view().spells;
  ASSERT_EQ(spells.size(), 1);
  EXPECT_EQ(spells[0]->name.head, "k");
  EXPECT_NEAR(spells[0]->peaks[kRequests], 10'000, 1000);
  EXPECT_NEAR(seconds_of(spells[0]->end.value()), 4.3, 0.1);
  run.run_until(130);
  EXPECT_THAT(run.view().spells, IsEmpty());
}

TEST(Score, WeighsCountRateAndMissesByTheirThresholds) {
  const auto score_of = [](const Thresholds& thresholds) {
    Simulation run({{.name = "k", .rate = 3000, .begin = 7, .miss_ratio = 1}}, {}, 1,
                   {.thresholds = thresholds});
    run.run_until(12);
    return key_in(run, "k").spell->score;
  };
  // 15,000 requests in the last 10 s, 3,000 a second now, and every one a miss.
  EXPECT_NEAR(score_of({}), (0.3 * 1.5) + (0.4 * 3) + (0.3 / 0.15), 0.01);
  EXPECT_NEAR(score_of({.count_weight = 1, .rate_weight = 0, .miss_weight = 0}), 1.5, 0.01);
  EXPECT_NEAR(score_of({.rate = 500, .count_weight = 0, .rate_weight = 1, .miss_weight = 0}), 6,
              0.02);
}

}  // namespace
}  // namespace hotkeyd::simulation
