#include "sampling/tls_budget.hpp"

#include <gtest/gtest.h>

namespace hotkeyd {
namespace {

constexpr double kTick = 0.1;
constexpr double kBytesPerCpuSecond = 5e6;

// The CPU time that the probes add to a server in ten minutes, as a share of one core. `busy` is
// its share of a core, and with the probes on each byte takes `slowdown` times as long.
double added_share(double busy, double slowdown) {
  constexpr int kTicks = 6000;
  TlsBudget budget;
  double added = 0;
  for (int tick = 0; tick < kTicks; ++tick) {
    const bool probed = budget.allows_probes();
    const double cpu = busy * kTick;
    const double plain = probed ? cpu / slowdown : cpu;
    budget.update({kTick, cpu, plain * kBytesPerCpuSecond}, probed);
    added += cpu - plain;
  }
  return added / (kTicks * kTick);
}

TEST(TlsBudget, ABusyServerPaysItsShareWhateverTheProbesCost) {
  for (const double slowdown : {1.5, 3.0, 10.0})
    EXPECT_NEAR(added_share(1, slowdown), 0.015, 0.001) << slowdown;
}

TEST(TlsBudget, ALightlyLoadedServerPaysAShareOfOneCore) {
  EXPECT_NEAR(added_share(0.05, 2), 0.003, 0.0005);
}

TEST(TlsBudget, AQuietServerIsReadAllTheTime) {
  TlsBudget budget;
  for (int tick = 0; tick < 6000; ++tick) {
    budget.update({kTick, 0.002 * kTick, 100}, true);
    ASSERT_TRUE(budget.allows_probes()) << tick;
  }
}

TEST(TlsBudget, WorkWithoutTlsTrafficIsNotCharged) {
  TlsBudget budget;
  budget.update({60, 60, 0}, true);
  EXPECT_TRUE(budget.allows_probes());
}

TEST(TlsBudget, AnIdleHourBuysNoLongLook) {
  TlsBudget budget;
  budget.update({3600, 0, 0}, true);
  budget.update({0.2, 0.2, 1e5}, true);
  EXPECT_FALSE(budget.allows_probes());
}

TEST(TlsBudget, CheaperTrafficDoesNotMakeTheProbesFree) {
  TlsBudget budget;
  budget.update({1, 1, 1e3}, false);
  budget.update({1, 1, 1e9}, true);
  EXPECT_FALSE(budget.allows_probes());
}

}  // namespace
}  // namespace hotkeyd
