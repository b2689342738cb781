#include "detect/detector.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace hotkeyd {
namespace {

constexpr double kNearEnoughToFollow = 0.5;
constexpr double kFarEnoughToRelease = 0.1;
// Under heavy sampling, any one sample in a tick looks like a high rate.
constexpr double kSamplesToSuspectInATick = 1.9;

}  // namespace

// Files each suspect's measure under `series`, and takes on the keys that have come near.
template <typename Series>
void Detector::record(const Observations& observations, Series series, double least_samples) {
  for (auto& [id, suspect] : suspects_) (suspect.*series).advance();
  std::vector<std::pair<double, const Observation*>> newcomers;
  for (const Observation& observation : observations.keys) {
    if (const auto found = suspects_.find(observation.key->id); found != suspects_.end()) {
      (found->second.*series).newest() = observation.measure;
      continue;
    }
    const double near = nearness({observation.measure, observations.seconds}, thresholds_);
    if (near >= kNearEnoughToFollow &&
        observation.measure.count.effective_samples() >= least_samples)
      newcomers.emplace_back(near, &observation);
  }

  // Half of the free places at most, so that some are always left for a key that takes off.
  const auto admitted = std::min(newcomers.size(), (kMostSuspects - suspects_.size() + 1) / 2);
  const auto end = newcomers.begin() + static_cast<std::ptrdiff_t>(admitted);
  std::ranges::nth_element(newcomers, end, std::greater{});
  for (const auto& [near, observation] : std::span(newcomers.begin(), end)) {
    Suspect& suspect = suspects_.try_emplace(observation->key->id, *observation->key).first->second;
    (suspect.*series).newest() = observation->measure;
  }
}

template <typename Judge>
std::vector<Detector::Finding> Detector::judge_all(const Observations& latest, Judge judge) {
  std::vector<Finding> changes;
  std::optional<Peers> busiest_now;  // so that load which has only just begun has peers too
  for (auto& [id, suspect] : suspects_) {
    std::optional<double> bar;
    const auto outlier_rate = [&, key = id] {
      if (!busiest_now) busiest_now = Peers::busiest_of(latest);
      if (bar) return *bar;
      bar = busiest_now->outlier_rate(key, thresholds_);
      for (const Peers& peers : peers_) bar = std::max(*bar, peers.outlier_rate(key, thresholds_));
      return *bar;
    };
    const Heat before = suspect.verdict().heat;
    (suspect.*judge)(timeline_, {thresholds_, std::cref(outlier_rate), baseline_.usual(id)});
    if (suspect.verdict().heat != before)
      changes.push_back({suspect.name, suspect.verdict(), before});
  }
  std::ranges::sort(changes, std::greater{},
                    [](const Finding& change) { return change.verdict.qps; });
  return changes;
}

std::vector<Detector::Finding> Detector::take_tick(const Observations& tick, WallTime now) {
  timeline_.now = now;
  timeline_.ticks.advance() = {tick.seconds, tick.accesses};
  record(tick, &Suspect::ticks, kSamplesToSuspectInATick);
  return judge_all(tick, &Suspect::judge_tick);
}

std::vector<Detector::Finding> Detector::take_slot(const Observations& slot, WallTime now) {
  timeline_.now = now;
  timeline_.slots.advance() = {slot.seconds, slot.accesses};
  Peers regulars_now = regulars_.busiest().measured_in(slot);
  regulars_.add(slot);
  peers_ = {Peers::busiest_of(slot), std::move(regulars_now), regulars_.busiest()};
  record(slot, &Suspect::slots, 0);
  std::vector<Finding> changes = judge_all({}, &Suspect::judge_slot);
  baseline_.add(slot);
  release_suspects();
  return changes;
}

void Detector::release_suspects() {
  std::vector<std::pair<double, std::uint64_t>> idle;
  for (const auto& [id, suspect] : suspects_)
    if (suspect.verdict().heat == Heat::normal) idle.emplace_back(suspect.interest, id);
  std::ranges::sort(idle);
  for (const auto& [interest, id] : idle) {
    if (interest > kFarEnoughToRelease && suspects_.size() <= kMostSuspects / 2) break;
    suspects_.erase(id);
  }
}

std::vector<Detector::Finding> Detector::findings() const {
  std::vector<Finding> findings;
  for (const auto& [id, suspect] : suspects_)
    if (const Heat heat = suspect.verdict().heat; heat != Heat::normal)
      findings.push_back({suspect.name, suspect.verdict(), heat});
  return findings;
}

}  // namespace hotkeyd
