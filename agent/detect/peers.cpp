#include "detect/peers.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

namespace hotkeyd {
namespace {

constexpr double kLuckDeviations = 2;
// Makes the median absolute deviation of normal data equal to its standard deviation.
constexpr double kRobustScale = 1.4826;
// At this sampling period, one interval holds ten samples of a peer at 100/s, which is enough.
constexpr double kPeriodPerInterval = 5;
constexpr double kMostIntervalsAveraged = 10;
constexpr double kFaintestSample = 1;  // in requests
constexpr std::size_t kRegularCandidates = 4 * Peers::kCount;

double median(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

// Distances grow both ways from the middle of sorted values, so one merge puts them in order.
std::vector<double> sorted_distances(std::vector<double> sorted, double middle) {
  const auto upper = std::ranges::lower_bound(sorted, middle);
  for (double& value : sorted) value = std::abs(value - middle);
  std::vector<double> distances(sorted.size());
  std::merge(std::reverse_iterator(upper), sorted.rend(), upper, sorted.end(), distances.begin());
  return distances;
}

}  // namespace

Peers::Peers(std::vector<Peer> candidates, std::size_t count) {
  const auto end = candidates.begin() + std::ptrdiff_t(std::min(count, candidates.size()));
  std::ranges::nth_element(candidates, end, std::greater{}, &Peer::rate);
  peers_.assign(candidates.begin(), end);
  std::ranges::sort(peers_, {}, &Peer::rate);
}

Peers Peers::busiest_of(const Observations& observations) {
  std::vector<Peer> all;
  all.reserve(observations.subjects.size());
  for (const Observation& key : observations.subjects)
    all.push_back({key.tally->name.id, key.volume[kRequests].at_least(kLuckDeviations) /
                                           observations.conditions.seconds});
  return Peers(std::move(all));
}

Peers Peers::measured_in(const Observations& observations) const {
  absl::flat_hash_map<std::uint64_t, double> rates;
  for (const Peer& peer : peers_) rates[peer.id] = 0;
  for (const Observation& key : observations.subjects)
    if (const auto rate = rates.find(key.tally->name.id); rate != rates.end())
      rate->second = key.volume[kRequests].value / observations.conditions.seconds;
  std::vector<Peer> again = peers_;
  for (Peer& peer : again) peer.rate = rates[peer.id];
  return Peers(std::move(again), peers_.size());
}

double Peers::outlier_rate(std::uint64_t id, const Thresholds& thresholds) const {
  std::vector<double> others;
  others.reserve(peers_.size());
  for (const Peer& peer : peers_)
    if (peer.id != id) others.push_back(peer.rate);
  if (others.empty()) return 0;
  const double middle = median(others);
  const double deviation = kRobustScale * median(sorted_distances(std::move(others), middle));
  return std::max(thresholds.outlier_ratio * middle,
                  middle + (thresholds.outlier_spread * deviation));
}

void AveragedPeers::add(const Observations& interval) {
  double variance = 0;
  for (const Observation& key : interval.subjects) variance += key.volume[kRequests].variance;
  const double period =
      interval.conditions.accesses > 0 ? 1 + (variance / interval.conditions.accesses) : 1;
  intervals_ = std::min(intervals_ + 1,
                        std::clamp(period / kPeriodPerInterval, 1.0, kMostIntervalsAveraged));

  absl::flat_hash_map<std::uint64_t, double> earlier;
  if (intervals_ > 1)
    for (const auto& [id, rate] : candidates_.peers_) earlier[id] = rate * (1 - (1 / intervals_));
  std::vector<Peers::Peer> all;
  all.reserve(interval.subjects.size() + earlier.size());
  for (const Observation& key : interval.subjects) {
    const auto known = earlier.extract(key.tally->name.id);
    const double news = key.volume[kRequests].value / interval.conditions.seconds / intervals_;
    all.push_back({key.tally->name.id, news + (known ? known.mapped() : 0)});
  }
  // Keys that have gone must not stay on as peers with a rate of next to nothing.
  for (const auto& [id, rate] : earlier)
    if (rate * interval.conditions.seconds * intervals_ >= kFaintestSample)
      all.push_back({id, rate});
  candidates_ = Peers(std::move(all), kRegularCandidates);
}

}  // namespace hotkeyd
