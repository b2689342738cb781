#include "sampling/governor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "base/units.hpp"

namespace hotkeyd {
namespace {

constexpr double kStepSeconds = 0.9;
constexpr std::uint32_t kMostSlowdown = 64;
constexpr double kPauseSeconds = 10;
// Of budget. A burst on a quiet server is counted exactly before sampling sets in.
constexpr double kOverdraftSeconds = 5;
constexpr double kCalmSeconds = 10;
// Twice the samples may double the CPU time, so easing off needs that much room.
constexpr double kCalmCpu = 0.4;
constexpr double kCalmMemory = 0.8;

}  // namespace

void Governor::update(const Usage& usage, const Budget& budget) {
  pending_.seconds += usage.seconds;
  pending_.cpu_seconds += usage.cpu_seconds;
  if (pending_.seconds < kStepSeconds) return;
  const Usage step = std::exchange(pending_, {});
  const double cpu_share = step.cpu_seconds / step.seconds;
  const double cpu = budget.cpu_share ? cpu_share / *budget.cpu_share : 0;
  const double memory = usage.memory_bytes / budget.memory_bytes;
  seconds_in_state_ += step.seconds;
  overdraft_ = std::clamp(overdraft_ + ((cpu - 1) * step.seconds), 0.0, kOverdraftSeconds);

  if (restraint_.paused) {
    if (seconds_in_state_ < kPauseSeconds) return;
    restraint_.paused = false;
    log::info("resumed sampling after the pause");
  } else if ((cpu > 1 && overdraft_ == kOverdraftSeconds) || memory > 1) {
    const std::string cause =
        cpu > 1 ? fmt::format("{} of a core (--max-cpu is {})", format_percent(cpu_share),
                              format_percent(*budget.cpu_share))
                : fmt::format("{} of memory (--max-memory is {})", format_bytes(usage.memory_bytes),
                              format_bytes(budget.memory_bytes));
    if (restraint_.slowdown < kMostSlowdown) {
      restraint_.slowdown = std::min(restraint_.slowdown * 4, kMostSlowdown);
      log::warning(fmt::format("the agent uses {}, so it lowered sampling to 1/{} of the usual",
                               cause, restraint_.slowdown));
    } else {
      restraint_.paused = true;
      ++restraint_.pauses;
      log::warning(fmt::format("the agent still uses {}, so it paused for {} s and sees nothing",
                               cause, kPauseSeconds));
    }
  } else if (cpu < kCalmCpu && memory < kCalmMemory) {
    if (restraint_.slowdown == 1 || seconds_in_state_ < kCalmSeconds) return;
    restraint_.slowdown /= 2;
    if (restraint_.slowdown == 1) log::info("the agent is within its budget, and samples as usual");
  }
  seconds_in_state_ = 0;
}

double fair_share(std::vector<double> demands, double total) {
  std::ranges::sort(demands);
  auto waiting = static_cast<double>(demands.size());
  for (const double demand : demands) {
    if (waiting == 1 || demand > total / waiting) break;
    total -= demand;
    --waiting;
  }
  return total / std::max(waiting, 1.0);
}

}  // namespace hotkeyd
