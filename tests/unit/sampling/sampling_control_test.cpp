#include "sampling/sampling_control.hpp"

#include <gtest/gtest.h>

namespace hotkeyd {
namespace {

constexpr double kStep = 0.1;
constexpr double kAmpleIntake = 1e9;

struct Load {
  double requests_per_second;
  double server_cores;
  double hook_seconds_each = 500e-9;
};
constexpr Load kQuiet{2'000, 0.03};
constexpr Load kSaturated{1'000'000, 1};

// Returns the hooks' mean cost, in cores.
double run(SamplingControl& control, Load load, double seconds, double intake = kAmpleIntake) {
  double spent = 0;
  for (int step = 0; step < seconds / kStep; ++step) {
    const double samples = load.requests_per_second * kStep / control.rate().weight();
    spent += samples * load.hook_seconds_each;
    control.update(
        {kStep, load.server_cores * kStep, samples * load.hook_seconds_each, samples, samples},
        intake);
  }
  return spent / seconds;
}

TEST(SamplingControl, AQuietServerIsCountedExactlyThroughABurst) {
  SamplingControl control;
  for (int i = 0; i < 5; ++i) {
    run(control, kQuiet, 60);
    EXPECT_EQ(control.rate().weight(), 1);
    run(control, {100'000, 0.5}, 0.3);
    EXPECT_EQ(control.rate().weight(), 1);
  }
}

TEST(SamplingControl, ASaturatedServerKeepsToTheBudgetAndUsesIt) {
  SamplingControl control;
  run(control, kSaturated, 1);
  const double cost = run(control, kSaturated, 10);
  EXPECT_LT(cost, 0.01);
  EXPECT_GT(cost, 0.002);
}

TEST(SamplingControl, AServerThatIsSaturatedAtTheStartGetsNoOverdraft) {
  SamplingControl control;
  run(control, {100'000, 1}, kStep);
  EXPECT_GE(control.rate().weight(), 8);
}

TEST(SamplingControl, TheAgentsIntakeLimitsTheSamplesToo) {
  SamplingControl control;
  run(control, kSaturated, 10, 1000);
  EXPECT_NEAR(kSaturated.requests_per_second / control.rate().weight(), 1000, 10);
}

TEST(SamplingControl, CountingIsExactAgainSoonAfterTheLoadFalls) {
  SamplingControl control;
  run(control, kSaturated, 10);
  ASSERT_GT(control.rate().weight(), 1);
  run(control, kQuiet, 3);
  EXPECT_EQ(control.rate().weight(), 1);
}

TEST(SamplingRate, DeepPipelinesAreThinnedSoThatThereAreStillManyDraws) {
  constexpr double kReads = 5000;
  const SamplingRate rate = SamplingRate::choose(kReads, 20, 128);
  EXPECT_GT(kReads / rate.period, 100);
  EXPECT_GE(rate.period, 20);
  EXPECT_NEAR(rate.weight(), 130, 2);
}

TEST(SamplingRate, ThinningNeverHasTheHooksParseMoreThanTheyCanAfford) {
  EXPECT_EQ(SamplingRate::choose(5000, 100, 128).thinning, 1);
  EXPECT_EQ(SamplingRate::choose(5000, 100, 300).period, 100);
}

TEST(SamplingControl, ThePeriodHasACeiling) {
  SamplingControl control;
  run(control, {1e6, 1, 1}, 5);
  EXPECT_EQ(control.rate().weight(), SamplingRate::kLongestPeriod);
}

}  // namespace
}  // namespace hotkeyd
