#include "capture/sampling_control.hpp"

#include <algorithm>
#include <cmath>

namespace hotkeyd {
namespace {

// The promise is 1% of the server's CPU time. The rest of that goes to what the hooks cannot time:
// the calls that are not sampled, and the cache lines that the sampled ones take from the server.
constexpr double kShareOfServer = 0.005;
// So that a quiet server is counted exactly.
constexpr double kShareOfCore = 0.003;
// A quiet server may run up this many seconds' worth of budget, so that a burst is exact too.
constexpr double kOverdraftSeconds = 10;
constexpr double kSmoothingSeconds = 0.4;

}  // namespace

std::uint32_t SamplingControl::update(const Usage& usage, double samples_per_second) {
  if (usage.seconds <= 0) return period_;
  const double blend = 1 - std::exp(-usage.seconds / kSmoothingSeconds);
  const auto smooth = [&](double& average, double amount) {
    average += blend * ((amount / usage.seconds) - average);
  };
  smooth(full_cost_, usage.hook_seconds * period_);
  smooth(demand_, usage.samples * period_);
  smooth(server_cpu_, usage.server_cpu_seconds);

  const double budget = std::max(kShareOfServer * server_cpu_, kShareOfCore);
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

}  // namespace hotkeyd
