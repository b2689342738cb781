#include "detect/reasons.hpp"

#include <algorithm>

namespace hotkeyd {
namespace {

// With this many samples, a figure 30% over its threshold is clearly over it.
constexpr double kAmpleSamples = 300;
// A stray miss on a key that is only written is no load on any database.
constexpr double kLeastMissesPerSecond = 10;
// A key's share also grows when the other traffic stops. That is no surge.
constexpr double kLeastRateGrowth = 2;

Estimate misses_of(const Volume& volume) {
  const double weight =
      volume[kRequests].value > 0 ? volume[kRequests].variance / volume[kRequests].value : 0;
  return {volume.misses, volume.misses * weight};
}

// What a slot costs a cluster is that its requests cannot be spread over nodes.
bool applies(Reason reason, Kind kind) { return kind != Kind::slot || reason == Reason::rate; }

// How many times over its threshold the highest measure is.
double level_of(const Rates& rates, const Thresholds& thresholds) {
  double level = 0;
  for (const MeasureRow& row : kMeasures)
    level = std::max(level, rates[row.measure] / thresholds.*row.threshold);
  return level;
}

}  // namespace

bool holds(Reason reason, const Evidence& evidence, const Standards& standards,
           Strictness strictness) {
  if (!applies(reason, standards.kind)) return false;
  const Thresholds& thresholds = standards.thresholds;
  const Volume& volume = evidence.volume;
  const Measure measure = measure_of(reason);
  // Ticks are evenly spaced, so they err far less than as many random samples would.
  const double deviations = strictness.deviations / (measure == kCpu ? 2 : 1);
  const auto surely = [&](const Estimate& estimate) {
    return estimate.at_least(deviations) / strictness.part;
  };
  const double amount = surely(volume[measure]);
  const double rate = evidence.per_second(amount);

  switch (reason) {
    case Reason::rate:
      return rate >= thresholds.rate_alone ||
             (rate >= thresholds.rate && rate > standards.outlier_rate());
    case Reason::misses:
      return rate >= thresholds.busy_rate &&
             evidence.per_second(volume.misses) >= kLeastMissesPerSecond &&
             surely(misses_of(volume)) > thresholds.miss_ratio * volume.reads;
    case Reason::surge:
      return rate >= thresholds.busy_rate && standards.usual &&
             amount >= thresholds.surge_ratio * standards.usual->share * evidence.all_accesses &&
             rate >= std::min(kLeastRateGrowth, thresholds.surge_ratio) * standards.usual->rate;
    case Reason::stall:
      return volume.stall_seconds > 0;
    default:
      return rate >= thresholds.*kMeasures[measure].threshold;
  }
}

double samples_behind(Measure measure, const Volume& volume) {
  if (volume[measure].value <= 0) return 0;
  const double samples = volume[measure].effective_samples();
  return measure == kCpu ? samples : std::min(samples, volume[kRequests].value);
}

bool is_sparse(Measure measure, const Evidence& evidence) {
  const Volume& volume = evidence.volume;
  return samples_behind(measure, volume) < kAmpleSamples;
}

bool is_sparse(Reason reason, const Evidence& evidence) {
  return is_sparse(measure_of(reason), evidence) ||
         (reason == Reason::misses &&
          misses_of(evidence.volume).effective_samples() < kAmpleSamples);
}

double nearness(const Evidence& evidence, const Thresholds& thresholds) {
  const Rates rates = evidence.rates();
  return std::max({level_of(rates, thresholds),
                   rates[kRequests] / std::min(thresholds.busy_rate, thresholds.rate_alone),
                   evidence.volume.stall_seconds > 0 ? 1.0 : 0.0});
}

// A key that misses needs no more than the lowest threshold, where others may need the highest.
double interest_in(const Evidence& evidence, const Thresholds& thresholds) {
  const bool misses = evidence.miss_ratio() > thresholds.miss_ratio;
  return nearness(evidence, thresholds) *
         (misses ? std::max(thresholds.rate_alone / thresholds.busy_rate, 1.0) : 1);
}

double score_of(const Evidence& now, const Evidence& lately, const Thresholds& thresholds) {
  constexpr double kScoredSeconds = 10;
  const Evidence scored{lately.volume, kScoredSeconds};
  return (thresholds.count_weight * level_of(scored.rates(), thresholds)) +
         (thresholds.rate_weight * level_of(now.rates(), thresholds)) +
         (thresholds.miss_weight * now.miss_ratio() / thresholds.miss_ratio);
}

}  // namespace hotkeyd
