// A spell's figures are its own, and only evidence ends it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "observing.hpp"

namespace hotkeyd::simulation {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Trouble = Simulation::Trouble;

Spell first_finding(const Simulation& run) { return *run.view().findings.at(0); }

TEST(Blame, GoesToTheClientThatJoined) {
  Simulation run({{.name = "k", .rate = 800, .client = 1},
                  {.name = "k", .rate = 6000, .begin = 30, .end = 33, .client = 2}},
                 {}, 1, kWholeRun);
  run.run_until(40);
  const Spell spell = first_finding(run);
  EXPECT_THAT(spell.advice, HasSubstr("one client, 10.0.0.2, sends 8"));
  EXPECT_EQ(spell.state, State::cooled);
  EXPECT_NEAR(seconds_of(spell.end.value()), 33, 0.1);
  EXPECT_NEAR(spell.rates[kRequests], 6800, 300);
}

TEST(Blame, SparesTheLargestSenderIfAnotherBroughtTheIncrease) {
  Simulation run({even_load(50 * 1000, 50),
                  {.name = "k", .rate = 4400, .client = 3},
                  {.name = "k", .rate = 1300, .begin = 10, .client = 2}},
                 {.period = 1});
  run.run_until(20);
  EXPECT_THAT(first_finding(run).advice,
              HasSubstr("one client, 10.0.0.2, brought the increase of 1."));
}

TEST(Blame, IsEachSpellsOwn) {
  Simulation run({even_load(100),
                  {.name = "k", .rate = 9000, .begin = 1, .end = 5, .client = 2},
                  {.name = "k", .rate = 2000, .begin = 9, .end = 12, .client = 3}},
                 {}, 1, kWholeRun);
  run.run_until(16);
  const auto spells = run.view().findings;
  ASSERT_EQ(spells.size(), 2);
  EXPECT_THAT(spells[0]->advice, HasSubstr("10.0.0.2, sends 100%"));
  EXPECT_NEAR(spells[0]->peaks[kRequests], 9000, 500);
  EXPECT_THAT(spells[1]->advice, HasSubstr("10.0.0.3, sends 100%"));
  EXPECT_NEAR(spells[1]->peaks[kRequests], 2000, 200);
}

TEST(Blame, ForAPeakDoesNotPassToAClientWhoseLoadOutlastsIt) {
  Simulation run(
      {{.name = "k", .rate = 1200}, {.name = "k", .rate = 9000, .begin = 4, .end = 8, .client = 2}},
      {}, 1, kWholeRun);
  run.run_until(14);
  const auto spells = run.view().findings;
  ASSERT_EQ(spells.size(), 2);
  EXPECT_LT(spells[0]->peaks[kRequests], 1500);
  EXPECT_NEAR(spells[1]->peaks[kRequests], 10'200, 1000);
  EXPECT_THAT(spells[1]->advice, HasSubstr("10.0.0.2"));
}

TEST(Advice, FollowsThePresent) {
  Simulation writes(
      {{.name = "k", .rate = 1200}, {.name = "k", .rate = 7000, .begin = 60, .write_share = 1}}, {},
      1, kWholeRun);
  writes.run_until(63);
  EXPECT_THAT(first_finding(writes).advice, testing::StartsWith("write-hot"));

  Simulation set({even_load(100),
                  {.name = "k", .rate = 6000, .end = 20, .miss_ratio = 1, .client = 2},
                  {.name = "k", .rate = 3000, .begin = 20, .client = 3}});
  set.run_until(23);
  EXPECT_THAT(first_finding(set).advice,
              testing::AllOf(testing::StartsWith("read-mostly"), HasSubstr("10.0.0.3")));
}

TEST(Ending, IsHeldThroughAPauseAStallAndUnreadTraffic) {
  for (const Trouble trouble : {Trouble::pause, Trouble::stall, Trouble::unparsed}) {
    Simulation run({{.name = "k", .rate = 4000}});
    run.run_until(3.2);
    run.suffer(trouble, 18.3);
    EXPECT_EQ(run.view().status, trouble == Trouble::stall ? Status::stalled : Status::hot);
    EXPECT_THAT(key_in(run, "k"), is_hot_by(Reason::rate));
    run.run_until(25);
    EXPECT_THAT(states_of(run, "k"), ElementsAre(State::rising, State::hot));
    EXPECT_EQ(run.view().status, Status::hot);
    EXPECT_EQ(run.view().event_warnings.size(), trouble == Trouble::stall ? 1 : 0);
  }
}

TEST(Ending, IsUnwatchedAfterAMinuteUnseenOrAnExit) {
  for (const bool exits : {false, true}) {
    Simulation run({{.name = "k", .rate = 4000}});
    run.run_until(3);
    if (exits) run.exit();
    run.suffer(Trouble::pause, 70);
    EXPECT_THAT(states_of(run, "k"), ElementsAre(State::rising, State::hot, State::unwatched));
    EXPECT_NEAR(seconds_of(run.view().spells.at(0)->end.value()), 3, 0.1);
    EXPECT_EQ(run.view().status, exits ? Status::exited : Status::blind);
  }
}

TEST(Ending, ASurgeThatStaysBecomesTheUsualLevelAndOneThatGoesCools) {
  for (const double end : {HUGE_VAL, 80.0}) {
    Simulation run({even_load(5000),
                    {.name = "k", .rate = 50},
                    {.name = "k", .rate = 600, .begin = 70, .end = end}});
    run.run_until(140);
    EXPECT_EQ(run.view().spells.at(0)->state, end == 80 ? State::cooled : State::usual);
  }
}

TEST(Onset, IsBeforeTheRunOnlyIfTheKeyWasHotAtItsStart) {
  for (const double begin : {0.0, 0.2, 2.0}) {
    Simulation run({{.name = "k", .rate = 4000, .begin = begin}});
    run.run_until(5);
    EXPECT_EQ(first_finding(run).since_before, begin == 0);
  }
}

TEST(Batches, AreJudgedByTheirRateOverTheBatches) {
  for (const double cycle : {0.3, 0.7, 1.0, 1.3, 2.0, 5.0}) {
    for (const double begin : {1.0, 1.2, 1.4995}) {
      const double end = begin + (8 * cycle) + 3;
      Simulation run({even_load(500),
                      {.name = "k", .rate = 7000, .begin = begin, .end = end, .cycle = cycle},
                      {.name = "slow", .rate = 300, .begin = begin, .cycle = cycle}});
      run.run_until(end);
      SCOPED_TRACE(testing::Message() << "every " << cycle << " s from " << begin);
      ASSERT_THAT(findings_of(run), ElementsAre("key k"));
      EXPECT_LE(*run.first("k", State::hot) - begin, std::max(2.0, (2 * cycle) + 1.1));
      EXPECT_NEAR(first_finding(run).rates[kRequests], 7000, 1300);
      run.run_until(end + (2 * cycle) + 3);
      EXPECT_EQ(run.view().totals.hot_spells, 1);
      EXPECT_EQ(run.view().spells.at(0)->state, State::cooled);
    }
  }
}

TEST(Batches, TwoAreOnlySpikes) {
  Simulation run({{.name = "k", .rate = 20'000, .end = 1.9, .cycle = 1}});
  run.run_until(30);
  EXPECT_THAT(ever(run, State::hot), IsEmpty());
}

TEST(Score, CountsBytesAndIsThereWhileRising) {
  Simulation run({{.name = "large", .rate = 5, .value_bytes = 20'000'000},
                  {.name = "new", .rate = 4000, .begin = 19.4}});
  run.run_until(20);
  EXPECT_NEAR(key_in(run, "large").spell->score, (0.3 + 0.4) * 10, 2);
  EXPECT_EQ(key_in(run, "new").state, State::rising);
  EXPECT_THAT(key_in(run, "new").spell->score, Not(testing::Lt(1)));
}

}  // namespace
}  // namespace hotkeyd::simulation
