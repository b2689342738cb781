#include "sampling/controller.hpp"

#include <gtest/gtest.h>

#include "hotkeyd/limits.h"
#include "sampling/look_weight.hpp"

namespace hotkeyd {
namespace {

struct Load {
  double reads = 0;  // a second, each with a write
  double cores = 0;
  double depth = 1;
  double neighbour_calls = 0;
  bool tls = false;
  bool lumpy = false;
  double hook_seconds_each = 500e-9;
};
constexpr Load kQuiet{2'000, 0.03};
constexpr Load kSaturated{125'000, 1};

// Plays a host with one server to a controller.
class Host {
 public:
  // Shares of the time, or of a core.
  struct Costs {
    double entries = 0;  // and stalls
    double sampling = 0;
    double probed = 0;
    double attached = 0;
    double samples = 0;  // a second
  };

  explicit Host(Hook hook = Hook::socket, const Settings& settings = {}, bool quick_uprobes = true)
      : prices_(Controller::prices_of(hook, quick_uprobes)), controller_(settings, prices_) {
    controller_.plan({}, std::array{&server_});
  }

  Costs run(const Load& load, double seconds) {
    Costs costs;
    double elapsed = 0;
    while (elapsed < seconds) elapsed += tick(load, costs);
    for (double* cost :
         {&costs.entries, &costs.sampling, &costs.probed, &costs.attached, &costs.samples})
      *cost /= elapsed;
    return costs;
  }

  [[nodiscard]] const Plan& plan() const { return controller_.latest(); }
  [[nodiscard]] bool is_exact() const {
    return !plan().looks && plan().servers.at(0).rate.weight() == 1;
  }

 private:
  double tick(const Load& load, Costs& costs) {
    const auto looks = plan().looks;
    const Plan::Server part = plan().servers.at(0);
    const double seconds = looks ? looks->cycle_seconds : 0.05;
    const double attached = looks ? looks->window_seconds : seconds;
    const double sampled = part.sampled ? attached : 0;
    const double reads = load.reads * sampled;
    const double entries = std::max(2 * load.reads, load.neighbour_calls) * attached;
    const ServerLoad::Usage usage{.seconds = seconds,
                                  .cpu_seconds = load.cores * seconds,
                                  .sampled_seconds = sampled,
                                  .probed_seconds = part.probes ? attached : 0,
                                  .hook_seconds = reads * load.hook_seconds_each / part.rate.period,
                                  .samples = reads * load.depth / part.rate.weight(),
                                  .full_hook_seconds = reads * load.hook_seconds_each,
                                  .all_samples = reads * load.depth,
                                  .all_reads = reads,
                                  .lumpy = load.lumpy};
    costs.entries += (entries * prices_.entry_seconds) + (looks ? prices_.stall_seconds : 0);
    costs.sampling += usage.hook_seconds;
    costs.probed += part.probes ? attached + (looks ? prices_.uprobe_seconds : 0) : 0;
    costs.attached += attached;
    costs.samples += usage.samples;
    server_.has_tls = load.tls;
    server_.take(usage);
    controller_.plan({seconds, attached, entries, looks ? std::optional(0.0) : std::nullopt},
                     std::array{&server_});
    return seconds;
  }

  Controller::Prices prices_;
  Controller controller_;
  ServerLoad server_;
};

TEST(Controller, AQuietHostIsCountedExactlyThroughABurst) {
  Host host;
  for (int i = 0; i < 5; ++i) {
    host.run(kQuiet, 60);
    EXPECT_TRUE(host.is_exact());
    host.run({50'000, 0.5}, 0.3);
    EXPECT_TRUE(host.is_exact());
  }
}

TEST(Controller, ASaturatedServerKeepsToTheBudgetsAndUsesThem) {
  for (const Hook hook : {Hook::socket, Hook::syscall}) {
    Host host(hook);
    host.run(kSaturated, 0.05);
    EXPECT_TRUE(host.plan().looks) << "it gets no overdraft";
    const Host::Costs costs = host.run(kSaturated, 10);
    EXPECT_NEAR(costs.entries, 0.003, 0.0005);
    EXPECT_LT(costs.sampling, 0.002);
    EXPECT_GT(costs.sampling, 0.0008);
  }
}

TEST(Controller, ABusyNeighbourPaysLittleAndItsServerIsSampledInFull) {
  Host host;
  const Host::Costs costs =
      host.run({.reads = 2000, .cores = 0.03, .neighbour_calls = 300'000}, 10);
  EXPECT_LT(costs.entries, 0.005);
  EXPECT_EQ(host.plan().servers.at(0).rate.weight(), 1);
}

TEST(Controller, LooksHarderAtLumpsButNotForLong) {
  Host host;
  const Load load{.reads = 10, .cores = 0.03, .neighbour_calls = 300'000, .lumpy = true};
  host.run(load, 2);
  EXPECT_GT(host.run(load, 6).attached, 0.25);
  host.run(load, 10);
  EXPECT_LT(host.run(load, 120).entries, 0.005);
}

TEST(Controller, TheAgentsIntakeLimitsTheSamplesToo) {
  Host host;
  const Load deep{.reads = 5000, .cores = 1, .depth = 256};
  host.run(deep, 2);
  EXPECT_NEAR(host.run(deep, 10).samples, kMostSamplesPerSecond, 1000);
  EXPECT_FALSE(host.plan().looks) << "so few entries are cheaper than looks";
}

TEST(Controller, CountingIsExactAgainSoonAfterTheLoadFalls) {
  Host host;
  host.run(kSaturated, 10);
  ASSERT_FALSE(host.is_exact());
  host.run(kQuiet, 4);
  EXPECT_TRUE(host.is_exact());
}

TEST(Controller, AFixedPeriodStaysAttached) {
  for (const Settings& settings : {Settings{.exact = true}, Settings{.sample_every = 8}}) {
    Host host(Hook::socket, settings);
    EXPECT_DOUBLE_EQ(host.run(kSaturated, 5).attached, 1);
    EXPECT_EQ(host.plan().servers.at(0).rate.period, settings.fixed_period());
  }
}

TEST(Controller, UprobesKeepToTheirBudgetHoweverSlowTheyAreToRemove) {
  for (const bool quick : {true, false}) {
    Host host(Hook::socket, {}, quick);
    EXPECT_GT(host.run({.reads = 100, .cores = 0.003, .tls = true}, 30).probed, 0.99);
    host.run({.reads = 80'000, .cores = 1, .tls = true}, 1);
    EXPECT_NEAR(host.run({.reads = 80'000, .cores = 1, .tls = true}, 300).probed, 0.022, 0.006);
  }
}

TEST(Controller, UprobesAwaitTheFirstTlsClientOfAQuietServer) {
  EXPECT_GT(Host().run(kQuiet, 30).probed, 0.99);
}

TEST(Controller, TheOnsetOfTlsLoadIsLookedAt) {
  Host host;
  host.run({.reads = 100, .cores = 0.003, .tls = true}, 30);
  host.run({.reads = 80'000, .cores = 1, .tls = true}, 0.01);
  ASSERT_TRUE(host.plan().looks);
  EXPECT_TRUE(host.plan().servers.at(0).probes);
}

TEST(Controller, ThePeriodHasACeiling) {
  Host host;
  host.run({.reads = 5000, .cores = 1, .hook_seconds_each = 1}, 5);
  EXPECT_EQ(host.plan().servers.at(0).rate.weight(), HK_LONGEST_PERIOD);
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

TEST(LookWeight, MakesUpForTheHookSlowingTheServerButNotForAnUpload) {
  const IoCounts window{.bytes_in = 30e3, .reads = 1000};
  EXPECT_DOUBLE_EQ((Look{1, {.bytes_in = 330e3, .reads = 11'000}, 0.1, window}.weight()), 11);
  const Look upload{1, {.bytes_in = 1300e3, .reads = 10'010}, 0.1, window};
  EXPECT_NEAR(upload.weight(), 10, 0.1);
  EXPECT_TRUE(upload.is_lumpy());
}

TEST(Look, WindowsThatAreNowFullAndNowEmptyAddUpToTheTruth) {
  const IoCounts all{.bytes_in = 300e3, .reads = 10'000};
  IoCounts owed;
  double counted = 0;
  for (int number = 0; number < 100; ++number) {
    IoCounts window;
    window.add(all, number % 2 == 0 ? 0.01 : 0.19);
    const Look look{1, all, 0.1, window, false, owed};
    counted += look.weight() * window.reads;
    owed = look.still_owed(all);
  }
  EXPECT_NEAR(counted / (100 * all.reads), 1, 0.02);
}

}  // namespace
}  // namespace hotkeyd
