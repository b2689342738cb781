#include "detect/detector.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace hotkeyd {
namespace {

constexpr double kNearEnoughToFollow = 0.5;
constexpr double kFarEnoughToRelease = 0.1;
// Under heavy sampling, any one sample in a tick looks like a high rate.
constexpr double kSamplesToTrackerInATick = 1.9;

}  // namespace

// Files each tracker's volume under `series`, and takes on the keys that have come near.
template <typename Series>
void Detector::record(const Observations& observations, Series series, double least_samples) {
  for (auto& [id, tracker] : trackers_) (tracker.*series).advance();
  std::vector<std::pair<double, const Observation*>> newcomers;
  for (const Observation& observation : observations.keys) {
    if (const auto found = trackers_.find(observation.key->id); found != trackers_.end()) {
      (found->second.*series).newest() = observation.volume;
      continue;
    }
    const double near = nearness({observation.volume, observations.seconds}, thresholds_);
    if (near >= kNearEnoughToFollow &&
        observation.volume.count.effective_samples() >= least_samples)
      newcomers.emplace_back(near, &observation);
  }

  // Half of the free places at most, so that some are always left for a key that takes off.
  const auto admitted = std::min(newcomers.size(), (kMostTrackers - trackers_.size() + 1) / 2);
  const auto end = newcomers.begin() + static_cast<std::ptrdiff_t>(admitted);
  std::ranges::nth_element(newcomers, end, std::greater{});
  for (const auto& [near, observation] : std::span(newcomers.begin(), end)) {
    Tracker& tracker = trackers_.try_emplace(observation->key->id, *observation->key).first->second;
    (tracker.*series).newest() = observation->volume;
  }
}

template <typename Judge>
std::vector<Detector::Finding> Detector::judge_all(const Observations& latest, Judge judge) {
  std::vector<Finding> changes;
  std::optional<Peers> busiest_now;  // so that load which has only just begun has peers too
  for (auto& [id, tracker] : trackers_) {
    std::optional<double> bar;
    const auto outlier_rate = [&, key = id] {
      if (!busiest_now) busiest_now = Peers::busiest_of(latest);
      if (bar) return *bar;
      bar = busiest_now->outlier_rate(key, thresholds_);
      for (const Peers& peers : peers_) bar = std::max(*bar, peers.outlier_rate(key, thresholds_));
      return *bar;
    };
    const Heat before = tracker.verdict().heat;
    (tracker.*judge)(timeline_, {thresholds_, std::cref(outlier_rate), baseline_.usual(id)});
    if (tracker.verdict().heat != before)
      changes.push_back({tracker.name, tracker.verdict(), before});
  }
  std::ranges::sort(changes, std::greater{},
                    [](const Finding& change) { return change.verdict.qps; });
  return changes;
}

std::vector<Detector::Finding> Detector::take_tick(const Observations& tick, WallTime now) {
  timeline_.now = now;
  timeline_.ticks.advance() = {tick.seconds, tick.accesses};
  record(tick, &Tracker::ticks, kSamplesToTrackerInATick);
  return judge_all(tick, &Tracker::judge_tick);
}

std::vector<Detector::Finding> Detector::take_interval(const Observations& interval, WallTime now) {
  timeline_.now = now;
  timeline_.intervals.advance() = {interval.seconds, interval.accesses};
  Peers averaged_peers_now = averaged_peers_.busiest().measured_in(interval);
  averaged_peers_.add(interval);
  peers_ = {Peers::busiest_of(interval), std::move(averaged_peers_now), averaged_peers_.busiest()};
  record(interval, &Tracker::intervals, 0);
  std::vector<Finding> changes = judge_all({}, &Tracker::judge_interval);
  baseline_.add(interval);
  release_trackers();
  return changes;
}

void Detector::release_trackers() {
  std::vector<std::pair<double, std::uint64_t>> idle;
  for (const auto& [id, tracker] : trackers_)
    if (tracker.verdict().heat == Heat::normal) idle.emplace_back(tracker.interest, id);
  std::ranges::sort(idle);
  for (const auto& [interest, id] : idle) {
    if (interest > kFarEnoughToRelease && trackers_.size() <= kMostTrackers / 2) break;
    trackers_.erase(id);
  }
}

std::vector<Detector::Finding> Detector::findings() const {
  std::vector<Finding> findings;
  for (const auto& [id, tracker] : trackers_)
    if (const Heat heat = tracker.verdict().heat; heat != Heat::normal)
      findings.push_back({tracker.name, tracker.verdict(), heat});
  return findings;
}

}  // namespace hotkeyd
