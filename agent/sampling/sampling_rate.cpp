#include "sampling/sampling_rate.hpp"

#include <algorithm>
#include <cmath>

#include "hotkeyd/limits.h"

namespace hotkeyd {
namespace {

// An estimate is as good as the number of draws behind it. Above this many, reads share a draw,
// which is cheaper. Below it, as with deep pipelines, more reads are parsed and then thinned.
constexpr double kAmpleWinsPerSecond = 150;
constexpr double kMostReadsPerDraw = 8;
constexpr double kMostThinning = 16;

}  // namespace

SamplingRate SamplingRate::choose(double reads_per_second, double for_hooks, double for_agent) {
  const double period_for_ample_wins = reads_per_second / kAmpleWinsPerSecond;
  const double thinning =
      std::clamp(std::floor(for_agent / std::max({for_hooks, period_for_ample_wins, 1.0})), 1.0,
                 kMostThinning);
  const double period = std::clamp<double>(std::ceil(std::max(for_hooks, for_agent / thinning)), 1,
                                           HK_LONGEST_PERIOD);
  const double reads_per_draw = std::clamp(period_for_ample_wins / period, 1.0, kMostReadsPerDraw);
  return {static_cast<std::uint32_t>(period), static_cast<std::uint32_t>(thinning),
          static_cast<std::uint16_t>(reads_per_draw)};
}

}  // namespace hotkeyd
