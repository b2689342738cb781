// Families and hash slots: one cause, one finding.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "observing.hpp"
#include "window/hash_slot.hpp"

namespace hotkeyd::simulation {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Simulation on_a_node(std::vector<Stream> streams, Sampling sampling = {}) {
  Simulation run(std::move(streams), sampling);
  run.facts().cluster = true;
  return run;
}

std::size_t findings_ever(const Simulation& run, Kind kind) {
  return std::ranges::count_if(run.changes(), [&](const Change& change) {
    return change.spell->kind == kind && change.rank && change.spell->state == State::hot;
  });
}

TEST(Family, ThreeHundredHotKeysAreOneFindingWithinTwoSeconds) {
  Simulation run({{.name = "item:", .rate = 300 * 6300, .end = 30, .keys = 300}});
  run.run_until(2);
  ASSERT_THAT(findings_of(run), ElementsAre("family item:*"));
  run.run_until(30);
  ASSERT_THAT(findings_of(run), ElementsAre("family item:*"));
  const SpellPtr family = run.view().findings.at(0);
  EXPECT_NEAR(family->rates[kRequests], 300 * 6300, 150'000);
  EXPECT_NEAR(family->key_count, 300, 20);
  EXPECT_THAT(family->advice, HasSubstr("keys are hot together"));
  run.run_until(50);
  EXPECT_THAT(states_of(run, "item:*"), ElementsAre(State::hot, State::cooled));
  EXPECT_EQ(findings_ever(run, Kind::key), 0);
}

TEST(Family, EquallyManyKeysUnderTheThresholdAreNone) {
  for (const double rate : {40, 2000, 4000}) {
    Simulation run({{.name = "user:", .rate = 500 * rate, .keys = 500}});
    run.run_until(30);
    EXPECT_THAT(run.view().spells, IsEmpty()) << rate;
    EXPECT_EQ(run.view().status, Status::calm);
    EXPECT_TRUE(run.view().patterns.at(0).dominant);
  }
}

TEST(Family, AFewKeysAreToldByName) {
  Simulation run({{.name = "item:", .rate = 3 * 6000, .keys = 3}});
  run.run_until(5);
  EXPECT_THAT(findings_of(run),
              testing::UnorderedElementsAre("key item:1", "key item:2", "key item:3"));
}

TEST(Family, AKeyThatStandsOutFromItIsAFindingOfItsOwn) {
  Simulation run(
      {{.name = "item:", .rate = 10 * 7000, .keys = 10}, {.name = "item:99", .rate = 30'000}});
  run.run_until(5);
  EXPECT_THAT(findings_of(run), ElementsAre("family item:*", "key item:99"));
}

TEST(Family, LeavesRoomForAKeyThatIsHotForAnotherReason) {
  Simulation run({{.name = "item:", .rate = 700 * 60, .keys = 700},
                  {.name = "absent", .rate = 20, .begin = 20, .miss_ratio = 1}},
                 {.period = 1}, 1, {.thresholds = {.rate = 30, .rate_alone = 30, .busy_rate = 10}});
  run.run_until(25);
  EXPECT_THAT(findings_of(run), ElementsAre("family item:*", "key absent"));
}

TEST(Slot, IsHotThoughNoKeyIsButOnlyInACluster) {
  const std::vector<Stream> tagged{{.name = "{t}:", .rate = 3200, .keys = 10'000}};
  for (const std::uint32_t period : {1, 16}) {
    Simulation node = on_a_node(tagged, {.period = period});
    node.run_until(2);
    EXPECT_THAT(findings_of(node), ElementsAre("slot " + std::to_string(*hash_slot("t", 1))));
    EXPECT_TRUE(node.view().slots.at(0).hot);
  }
  Simulation standalone(tagged);
  standalone.run_until(5);
  EXPECT_THAT(findings_of(standalone), IsEmpty());
  EXPECT_FALSE(standalone.view().slots.at(0).hot);
}

TEST(Slot, ThatItsHotKeysExplainIsNoFindingEvenAfterTheyStop) {
  Simulation run = on_a_node({even_load(1000),
                              {.name = "k", .rate = 9000, .end = 5},
                              {.name = "{t}:", .rate = 9000, .end = 5, .keys = 3}});
  run.run_until(20);
  EXPECT_EQ(findings_ever(run, Kind::key), 4);
  EXPECT_EQ(findings_ever(run, Kind::slot), 0);
}

TEST(Slot, EvenLoadHasNone) {
  for (const auto& [qps, period] : {std::pair{20'000U, 1U}, {500'000, 64}, {1'000'000, 4096}}) {
    for (const std::size_t keys : {1000, 1'000'000}) {
      Simulation run = on_a_node({even_load(qps, keys)}, {.period = period});
      run.run_until(10);
      EXPECT_THAT(run.view().slots, Not(IsEmpty()));
      EXPECT_THAT(run.view().spells, IsEmpty()) << qps << "/s over " << keys;
    }
  }
}

TEST(Pattern, DominatesOnlyIfItIsABusyFamily) {
  for (const Stream& stream :
       {Stream{.name = "config", .rate = 1e4}, even_load(900), even_load(1e4)}) {
    Simulation run({stream});
    run.run_until(3);
    EXPECT_EQ(run.view().patterns.at(0).dominant, stream.keys > 1 && stream.rate > 1000);
  }
}

TEST(Findings, AreOrderedByHarmAndEqualsKeepTheirPlaces) {
  Simulation run({{.name = "a", .rate = 9000},
                  {.name = "b", .rate = 9000},
                  {.name = "c", .rate = 9000},
                  {.name = "large", .rate = 500, .begin = 3, .value_bytes = 1'000'000}});
  run.run_until(6);
  const std::vector<std::string> order = findings_of(run);
  ASSERT_EQ(order.size(), 4);
  EXPECT_EQ(order.front(), "key large");
  for (int second = 7; second < 30; ++second) {
    run.run_until(second);
    EXPECT_EQ(findings_of(run), order);
  }
}

TEST(Findings, ReachTheRankingHoweverCrowdedItIs) {
  for (const auto& [settings, crowd] :
       {std::pair(Settings{}, 200), {kWholeRun, 200}, {Settings{}, 600}}) {
    Simulation run({even_load(crowd * 2000, crowd),
                    {.name = "absent", .rate = 900, .miss_ratio = 1, .client = 7}},
                   {}, 1, settings);
    run.run_until(40);
    const KeyView key = key_in(run, "absent");
    ASSERT_THAT(key, is_hot_by(Reason::misses));
    EXPECT_NEAR(key.qps, 900, 400);
    EXPECT_THAT(key.spell->advice,
                testing::AllOf(testing::StartsWith("absent"), HasSubstr("10.0.0.7")));
  }
}

}  // namespace
}  // namespace hotkeyd::simulation
