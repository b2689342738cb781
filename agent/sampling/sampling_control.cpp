#include "sampling/sampling_control.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hotkeyd {
namespace {

// The budget is the larger of these two, so that a quiet server is counted exactly.
constexpr double kShareOfServer = 0.01;
constexpr double kShareOfCore = 0.003;
// With the cache lines that it takes from the server, and the calls that only resemble it, a
// sampled call costs about this much more than the hooks time. Measured with ./dev bench.
constexpr double kCostPerTimedCost = 1.7;
// A quiet server may run up this many seconds' worth of budget, so that a burst is exact too.
constexpr double kOverdraftSeconds = 20;
// An estimate is as good as the number of draws behind it. Above this many, reads share a draw,
// which is cheaper. Below it, as with deep pipelines, more reads are parsed and then thinned.
constexpr double kAmpleWinsPerSecond = 150;
constexpr double kMostReadsPerDraw = 8;
constexpr double kMostThinning = 16;
constexpr double kSaturated = 0.9;  // of a core
constexpr double kSmoothingSeconds = 0.4;

}  // namespace

SamplingRate SamplingRate::choose(double reads_per_second, double for_hooks, double for_agent) {
  const double period_for_ample_wins = reads_per_second / kAmpleWinsPerSecond;
  const double thinning =
      std::clamp(std::floor(for_agent / std::max({for_hooks, period_for_ample_wins, 1.0})), 1.0,
                 kMostThinning);
  const double period =
      std::clamp<double>(std::ceil(std::max(for_hooks, for_agent / thinning)), 1, kLongestPeriod);
  const double reads_per_draw = std::clamp(period_for_ample_wins / period, 1.0, kMostReadsPerDraw);
  return {static_cast<std::uint32_t>(period), static_cast<std::uint32_t>(thinning),
          static_cast<std::uint16_t>(reads_per_draw)};
}

void SamplingControl::update(const Usage& usage, double samples_per_second) {
  if (usage.seconds <= 0) return;
  // A server that is saturated from the start is in an incident, and is owed relief at once.
  const bool in_trouble =
      !std::exchange(updated_, true) && usage.server_cpu_seconds > kSaturated * usage.seconds;
  if (in_trouble) overdraft_seconds_ = kOverdraftSeconds;
  const double blend = in_trouble ? 1 : 1 - std::exp(-usage.seconds / kSmoothingSeconds);
  const auto smooth = [&](double& average, double amount) {
    average += blend * ((amount / usage.seconds) - average);
  };
  smooth(full_cost_, usage.hook_seconds * rate_.period);
  smooth(demand_, usage.samples * rate_.weight());
  smooth(reads_, usage.reads * rate_.period);
  smooth(server_cpu_, usage.server_cpu_seconds);

  const double budget = std::max(kShareOfServer * server_cpu_, kShareOfCore) / kCostPerTimedCost;
  const double budget_used =
      std::max(usage.hook_seconds / budget, usage.samples / samples_per_second);
  if (rate_.weight() == 1) {
    overdraft_seconds_ = std::max(0.0, overdraft_seconds_ + budget_used - usage.seconds);
    if (overdraft_seconds_ < kOverdraftSeconds) return;
    overdraft_seconds_ = kOverdraftSeconds;
  }
  rate_ = SamplingRate::choose(reads_, full_cost_ / budget, demand_ / samples_per_second);
}

}  // namespace hotkeyd
