#include "sampling/governor.hpp"

#include <gtest/gtest.h>

namespace hotkeyd {
namespace {

const Governor::Budget kBudget{.cpu_share = 0.05, .memory_bytes = 100e6};

Restraint spend(Governor& governor, int seconds, double cpu_share, double memory_bytes = 10e6,
                const Governor::Budget& budget = kBudget) {
  for (int slot = 0; slot < 2 * seconds; ++slot)
    governor.update({0.5, cpu_share / 2, memory_bytes}, budget);
  return governor.restraint();
}

TEST(Governor, LeavesAnAgentWithinItsBudgetAlone) {
  Governor governor;
  EXPECT_EQ(spend(governor, 60, 0.049, 99e6).slowdown, 1);
}

TEST(Governor, LetsABurstPass) {
  Governor governor;
  for (int burst = 0; burst < 3; ++burst) {
    EXPECT_EQ(spend(governor, 1, 0.2).slowdown, 1);
    spend(governor, 10, 0.02);
  }
}

TEST(Governor, LowersBeforeItPausesAndThenResumes) {
  Governor governor;
  EXPECT_EQ(spend(governor, 1, 0.4).slowdown, 4);
  EXPECT_EQ(spend(governor, 2, 0.1).slowdown, 64);
  EXPECT_FALSE(governor.restraint().paused);
  EXPECT_TRUE(spend(governor, 1, 0.1).paused);
  EXPECT_TRUE(spend(governor, 9, 0).paused);
  EXPECT_FALSE(spend(governor, 1, 0).paused);
  EXPECT_EQ(governor.restraint().slowdown, 64);
  EXPECT_EQ(spend(governor, 1, 0.4).pauses, 2);
}

TEST(Governor, EasesOffOnlyWithRoomForTwiceTheSamples) {
  Governor governor;
  spend(governor, 1, 0.4);
  EXPECT_EQ(spend(governor, 60, 0.03).slowdown, 4);
  EXPECT_EQ(spend(governor, 9, 0.01).slowdown, 4);
  EXPECT_EQ(spend(governor, 1, 0.01).slowdown, 2);
  EXPECT_EQ(spend(governor, 60, 0.01).slowdown, 1);
}

TEST(Governor, MemoryCountsEvenWithoutACpuBudget) {
  Governor governor;
  const Governor::Budget memory_only{.cpu_share = std::nullopt, .memory_bytes = 100e6};
  EXPECT_EQ(spend(governor, 10, 1, 10e6, memory_only).slowdown, 1);
  EXPECT_EQ(spend(governor, 1, 0, 101e6, memory_only).slowdown, 4);
}

TEST(FairShare, TheQuietGetAllTheyAskAndTheBusySplitTheRest) {
  EXPECT_DOUBLE_EQ(fair_share({5000, 10, 9000, 90}, 1000), 450);
  EXPECT_DOUBLE_EQ(fair_share({5000, 5000}, 1000), 500);
}

TEST(FairShare, WhatNobodyAsksForIsRoomToGrow) {
  EXPECT_DOUBLE_EQ(fair_share({}, 1000), 1000);
  EXPECT_DOUBLE_EQ(fair_share({10, 20}, 1000), 990);
}

}  // namespace
}  // namespace hotkeyd
