#include "capture/sampling_control.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hotkeyd {
namespace {

// The budget is the larger of these two, so that a quiet server is counted exactly.
constexpr double kShareOfServer = 0.01;
constexpr double kShareOfCore = 0.003;
// The hooks time only their parsing. With the lookups before it, and the cache lines that it takes
// from the server, a sampled call costs about this much more. Measured with ./dev bench.
constexpr double kCostPerTimedCost = 2.3;
// A quiet server may run up this many seconds' worth of budget, so that a burst is exact too.
constexpr double kOverdraftSeconds = 20;
// Reads share a draw only while that leaves plenty of independent ones.
constexpr double kLeastWinsPerSecond = 150;
constexpr double kMostReadsPerDraw = 8;
constexpr double kSaturated = 0.9;  // of a core
constexpr double kSmoothingSeconds = 0.4;

}  // namespace

std::uint32_t SamplingControl::update(const Usage& usage, double samples_per_second) {
  if (usage.seconds <= 0) return period_;
  // A server that is saturated from the start is in an incident, and is owed relief at once.
  const bool in_trouble =
      !std::exchange(updated_, true) && usage.server_cpu_seconds > kSaturated * usage.seconds;
  if (in_trouble) overdraft_seconds_ = kOverdraftSeconds;
  const double blend = in_trouble ? 1 : 1 - std::exp(-usage.seconds / kSmoothingSeconds);
  const auto smooth = [&](double& average, double amount) {
    average += blend * ((amount / usage.seconds) - average);
  };
  smooth(full_cost_, usage.hook_seconds * period_);
  smooth(demand_, usage.samples * period_);
  smooth(reads_, usage.reads * period_);
  smooth(server_cpu_, usage.server_cpu_seconds);

  const double budget = std::max(kShareOfServer * server_cpu_, kShareOfCore) / kCostPerTimedCost;
  const double budget_used =
      std::max(usage.hook_seconds / budget, usage.samples / samples_per_second);
  if (period_ == 1) {
    overdraft_seconds_ = std::max(0.0, overdraft_seconds_ + budget_used - usage.seconds);
    if (overdraft_seconds_ < kOverdraftSeconds) return period_;
    overdraft_seconds_ = kOverdraftSeconds;
  }
  const double wanted = std::max(full_cost_ / budget, demand_ / samples_per_second);
  period_ = static_cast<std::uint32_t>(std::clamp<double>(std::ceil(wanted), 1, kLongestPeriod));
  return period_;
}

std::uint16_t SamplingControl::reads_per_draw() const {
  return static_cast<std::uint16_t>(
      std::clamp(reads_ / period_ / kLeastWinsPerSecond, 1.0, kMostReadsPerDraw));
}

}  // namespace hotkeyd
