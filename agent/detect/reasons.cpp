#include "detect/reasons.hpp"

#include <algorithm>

#include "detect/peers.hpp"

namespace hotkeyd {
namespace {

// With this many samples, a figure 30% over its threshold is clearly over it.
constexpr double kAmpleSamples = 300;
// A stray miss on a key that is only written is no load on any database.
constexpr double kLeastMissesPerSecond = 10;
// A key's share also grows when the other traffic stops. That is no surge.
constexpr double kLeastRateGrowth = 2;

Estimate misses_of(const Volume& volume) {
  const double weight = volume.count.value > 0 ? volume.count.variance / volume.count.value : 0;
  return {volume.misses, volume.misses * weight};
}

}  // namespace

bool holds(Reason reason, const Evidence& evidence, const Standards& standards,
           Strictness strictness) {
  const Thresholds& thresholds = standards.thresholds;
  const Volume& volume = evidence.volume;
  const auto surely = [&](const Estimate& estimate) {
    return estimate.at_least(strictness.deviations) / strictness.part;
  };
  const double count = surely(volume.count);
  const double rate = evidence.per_second(count);
  switch (reason) {
    case Reason::rate:
      return is_hot_rate(rate, thresholds, standards.outlier_rate);
    case Reason::bandwidth:
      return evidence.per_second(surely(volume.bytes)) >= thresholds.bandwidth;
    case Reason::misses:
      return rate >= thresholds.busy_rate &&
             evidence.per_second(volume.misses) >= kLeastMissesPerSecond &&
             surely(misses_of(volume)) > thresholds.miss_ratio * volume.reads;
    case Reason::surge:
      return rate >= thresholds.busy_rate && standards.usual &&
             count >= thresholds.surge_ratio * standards.usual->share * evidence.all_accesses &&
             rate >= std::min(kLeastRateGrowth, thresholds.surge_ratio) * standards.usual->rate;
  }
  return false;
}

bool is_sparse(Reason reason, const Evidence& evidence) {
  const Volume& volume = evidence.volume;
  const Estimate estimate = reason == Reason::bandwidth ? volume.bytes
                            : reason == Reason::misses  ? misses_of(volume)
                                                        : volume.count;
  return std::min(estimate.effective_samples(), volume.count.value) < kAmpleSamples;
}

double nearness(const Evidence& evidence, const Thresholds& thresholds) {
  const double lowest_rate =
      std::min({thresholds.busy_rate, thresholds.rate, thresholds.rate_alone});
  return std::max(evidence.rate() / lowest_rate, evidence.bandwidth() / thresholds.bandwidth);
}

}  // namespace hotkeyd
