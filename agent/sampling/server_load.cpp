#include "sampling/server_load.hpp"

#include <cmath>
#include <utility>

namespace hotkeyd {

void ServerLoad::take(const Usage& usage) {
  constexpr double kSmoothingSeconds = 0.4;
  constexpr double kLumpinessSeconds = 1;
  constexpr double kBusy = 0.7;
  constexpr double kBusyIfTripped = 0.3;  // the load began within the tick
  latest = usage;
  if (usage.seconds <= 0) return;

  const double share = usage.cpu_seconds / usage.seconds;
  const bool was_busy = std::exchange(busy, share >= (usage.tripped ? kBusyIfTripped : kBusy));
  // A server that turns busy is in an incident, and what went before says nothing about that.
  const bool sudden = busy && !was_busy && share > 2 * cpu;
  const double blend = sudden ? 1 : 1 - std::exp(-usage.seconds / kSmoothingSeconds);
  cpu += blend * (share - cpu);
  if (usage.sampled_seconds <= 0) return;

  const auto smooth = [&](double& average, double amount) {
    average += blend * ((amount / usage.sampled_seconds) - average);
  };
  smooth(full_cost, usage.full_hook_seconds);
  smooth(demand, usage.all_samples);
  smooth(reads, usage.all_reads);
  lumpiness +=
      (1 - std::exp(-usage.seconds / kLumpinessSeconds)) * ((usage.lumpy ? 1 : 0) - lumpiness);
}

}  // namespace hotkeyd
