#include "labels.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "bench/statistics.hpp"
#include "model/settings.hpp"

namespace hotkeyd::bench {
namespace {

using simulation::Stream;

constexpr Thresholds kThresholds;
constexpr double kStep = 0.25;
constexpr double kPositiveLevel = 2;
constexpr double kPositiveShare = 0.02;
constexpr double kPositiveSeconds = 3;
constexpr double kNegativeLevel = 0.5;
constexpr std::size_t kPeers = 100;
constexpr double kHistorySeconds = 60;

struct Key {
  const Stream* stream;
  std::size_t rank = 1;
  double part = 1;  // of its stream
  double rate = 0;
  double share_seconds = 0;
  double positive_seconds = 0;  // in a row
  double highest_level = 0;
  double highest_rate = 0;
  bool positive = false;

  [[nodiscard]] bool planted() const { return stream->keys == 1; }
};

double rate_of(const std::vector<Stream>& streams, double time) {
  double rate = 0;
  for (const Stream& stream : streams) rate += stream.rate_at(time);
  return rate;
}

double outlier_rate(double own_rate, std::vector<double> others) {
  if (const auto own = std::ranges::find(others, own_rate); own != others.end()) others.erase(own);
  const double middle = median(others);
  for (double& rate : others) rate = std::abs(rate - middle);
  return std::max(kThresholds.outlier_ratio * middle,
                  middle + (kThresholds.outlier_spread * 1.4826 * median(others)));
}

// How many times over the key meets its nearest reason. A reason is as far as its weakest
// condition.
double level_of(const Key& key, const std::vector<double>& busiest, double share, double time) {
  const double busy = key.rate / kThresholds.busy_rate;
  double level = std::max(key.rate / kThresholds.rate_alone,
                          key.rate * key.stream->mean_bytes() / kThresholds.bandwidth);
  level = std::max(level, std::min(busy, key.stream->miss_ratio / kThresholds.miss_ratio));
  if (key.rate > kNegativeLevel * kThresholds.rate)
    level = std::max(level, key.rate / std::max(kThresholds.rate, outlier_rate(key.rate, busiest)));
  if (time >= kHistorySeconds) {
    const double usual_share = key.share_seconds / time;
    level = std::max(level, std::min(busy, share / usual_share / kThresholds.surge_ratio));
  }
  return level;
}

// The planted keys, and the background's as far down as any could matter.
std::vector<Key> keys_of(const Scenario& scenario) {
  std::vector<Key> keys;
  keys.reserve(scenario.planted.size() + kPeers);
  for (const Stream& stream : scenario.planted) keys.push_back({&stream});
  const Stream& background = scenario.background.front();
  const double peak = rate_of(scenario.background, scenario.seconds);
  const double least_rate =
      kNegativeLevel *
      std::min(kThresholds.busy_rate, kThresholds.bandwidth / background.mean_bytes());
  for (std::size_t rank = 1; rank <= background.keys; ++rank) {
    const double part = background.share_of(rank);
    if (rank > kPeers && peak * part <= least_rate) break;
    keys.push_back({&background, rank, part});
  }
  return keys;
}

Label label_of(const Key& key) {
  if (key.stream->end - key.stream->begin <= kLongestSpike) return Label::spike;
  if (key.positive) return Label::positive;
  if (key.highest_level > kNegativeLevel) return Label::between;
  return key.highest_rate > kNegativeLevel * kThresholds.rate ? Label::busy_negative
                                                              : Label::quiet_negative;
}

}  // namespace

std::map<std::string, Truth> label_keys(const Scenario& scenario) {
  std::vector<Key> keys = keys_of(scenario);
  for (int step = 0; step < scenario.seconds / kStep; ++step) {
    const double time = step * kStep;
    const double background = rate_of(scenario.background, time);
    const double all = background + rate_of(scenario.planted, time);
    std::vector<double> busiest;
    for (Key& key : keys) {
      key.rate = key.planted() ? key.stream->rate_at(time) : background * key.part;
      busiest.push_back(key.rate);
    }
    std::ranges::sort(busiest, std::greater{});
    busiest.resize(kPeers);

    for (Key& key : keys) {
      const double share = key.rate / all;
      const double level = key.rate > 0 ? level_of(key, busiest, share, time) : 0;
      const bool clear = level >= kPositiveLevel && share >= kPositiveShare;
      key.positive_seconds = clear ? key.positive_seconds + kStep : 0;
      key.positive |= key.positive_seconds >= kPositiveSeconds;
      key.highest_level = std::max(key.highest_level, level);
      key.highest_rate = std::max(key.highest_rate, key.rate);
      key.share_seconds += share * kStep;
    }
  }

  std::map<std::string, Truth> truths;
  for (const Key& key : keys)
    truths[key.stream->key(key.rank)] = {
        label_of(key), key.planted() ? std::optional(key.stream->begin) : std::nullopt};
  return truths;
}

}  // namespace hotkeyd::bench
