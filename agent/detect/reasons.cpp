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

Estimate misses_of(const Measure& measure) {
  const double weight = measure.count.value > 0 ? measure.count.variance / measure.count.value : 0;
  return {measure.misses, measure.misses * weight};
}

}  // namespace

bool holds(Reason reason, const Evidence& evidence, const Standards& standards,
           Strictness strictness) {
  const Thresholds& thresholds = standards.thresholds;
  const Measure& measure = evidence.measure;
  const auto surely = [&](const Estimate& estimate) {
    return estimate.at_least(strictness.deviations) / strictness.part;
  };
  const double count = surely(measure.count);
  const double rate = evidence.per_second(count);
  switch (reason) {
    case Reason::rate:
      return is_hot_rate(rate, thresholds, standards.outlier_rate);
    case Reason::bandwidth:
      return evidence.per_second(surely(measure.bytes)) >= thresholds.bandwidth;
    case Reason::misses:
      return rate >= thresholds.busy_rate &&
             evidence.per_second(measure.misses) >= kLeastMissesPerSecond &&
             surely(misses_of(measure)) > thresholds.miss_ratio * measure.reads;
    case Reason::surge:
      return rate >= thresholds.busy_rate && standards.usual &&
             count >= thresholds.surge_ratio * standards.usual->share * evidence.all_accesses &&
             rate >= std::min(kLeastRateGrowth, thresholds.surge_ratio) * standards.usual->rate;
  }
  return false;
}

bool is_sparse(Reason reason, const Evidence& evidence) {
  const Measure& measure = evidence.measure;
  const Estimate estimate = reason == Reason::bandwidth ? measure.bytes
                            : reason == Reason::misses  ? misses_of(measure)
                                                        : measure.count;
  return std::min(estimate.effective_samples(), measure.count.value) < kAmpleSamples;
}

double nearness(const Evidence& evidence, const Thresholds& thresholds) {
  const double lowest_rate =
      std::min({thresholds.busy_rate, thresholds.rate, thresholds.rate_alone});
  return std::max(evidence.rate() / lowest_rate, evidence.bandwidth() / thresholds.bandwidth);
}

}  // namespace hotkeyd
