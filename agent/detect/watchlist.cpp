#include "detect/watchlist.hpp"

#include <algorithm>
#include <span>

namespace hotkeyd {
namespace {

constexpr double kNearEnoughToFollow = 0.5;
constexpr double kFarEnoughToRelease = 0.1;
// Under heavy sampling, any one sample in a tick looks like a high rate.
constexpr double kSamplesToFollowInATick = 1.9;
// A crowd of hot keys must leave places for one that is hot for another reason. Ticks cannot tell
// the two apart, so they get only a part of the places.
constexpr std::size_t kPlacesInTicks = Watchlist::kMostTrackers * 3 / 4;
constexpr std::size_t kPlacesForTheCovered = Watchlist::kMostTrackers / 2;

}  // namespace

// Takes on the subjects that have come near, and gives each tracker's observation.
template <typename Admits>
Watchlist::Seen Watchlist::admit_and_match(const Observations& observations, std::size_t places,
                                           Admits admits) {
  Seen seen;
  std::vector<std::pair<double, const Observation*>> newcomers;
  for (const Observation& subject : observations.subjects) {
    if (trackers_.contains(subject.tally->name.id)) {
      seen[subject.tally->name.id] = &subject;
      continue;
    }
    const Evidence evidence{subject.volume, observations.conditions.seconds};
    if (nearness(evidence, thresholds_) >= kNearEnoughToFollow && admits(subject))
      newcomers.emplace_back(interest_in(evidence, thresholds_), &subject);
  }

  // Half of the free places at most, so that some are always left for a key that takes off.
  const std::size_t free = places - std::min(places, trackers_.size());
  const auto end = newcomers.begin() + std::ptrdiff_t(std::min(newcomers.size(), (free + 1) / 2));
  std::ranges::nth_element(newcomers, end, std::greater{});
  for (const auto& [interest, subject] : std::span(newcomers.begin(), end)) {
    trackers_.try_emplace(subject->tally->name.id, kind_, subject->tally->name);
    seen[subject->tally->name.id] = subject;
  }
  return seen;
}

template <typename Take>
void Watchlist::judge_all(const Seen& seen, const Observations& latest, const Timeline& timeline,
                          Take take) {
  std::optional<Peers> busiest_now;  // so that load which has only just begun has peers too
  for (auto& [id, tracker] : trackers_) {
    std::optional<double> bar;
    const auto outlier_rate = [&, subject = id] {
      if (!busiest_now) busiest_now = Peers::busiest_of(latest);
      if (bar) return *bar;
      bar = busiest_now->outlier_rate(subject, thresholds_);
      for (const Peers& peers : peers_)
        bar = std::max(*bar, peers.outlier_rate(subject, thresholds_));
      return *bar;
    };
    const auto found = seen.find(id);
    (tracker.*take)(found == seen.end() ? nullptr : found->second, timeline,
                    {kind_, thresholds_, std::cref(outlier_rate), baseline_.usual(id)});
  }
}

void Watchlist::take_tick(const Observations& tick, const Timeline& timeline) {
  const Seen seen = admit_and_match(tick, kPlacesInTicks, [](const Observation& subject) {
    return subject.volume[kRequests].effective_samples() >= kSamplesToFollowInATick;
  });
  judge_all(seen, tick, timeline, &Tracker::take_tick);
}

void Watchlist::take_interval(const Observations& interval, const Timeline& timeline,
                              const IsCovered& is_covered) {
  if (kind_ == Kind::key || kind_ == Kind::slot) {  // the others have no equals to stand out from
    Peers averaged_now = averaged_peers_.busiest().measured_in(interval);
    averaged_peers_.add(interval);
    peers_ = {Peers::busiest_of(interval), std::move(averaged_now), averaged_peers_.busiest()};
  }
  const bool crowded = is_covered && trackers_.size() >= kPlacesForTheCovered;
  const Seen seen = admit_and_match(interval, kMostTrackers, [&](const Observation& subject) {
    return !crowded || !is_covered(subject);
  });
  judge_all(seen, {}, timeline, &Tracker::take_interval);
  if (kind_ == Kind::key) baseline_.add(interval);
}

void Watchlist::release_idle_trackers() {
  std::vector<std::pair<double, std::uint64_t>> idle;
  for (const auto& [id, tracker] : trackers_)
    if (tracker.spell().state == State::normal) idle.emplace_back(tracker.interest(), id);
  std::ranges::sort(idle);
  const std::size_t flagged = trackers_.size() - idle.size();
  for (const auto& [interest, id] : idle) {
    if (interest > kFarEnoughToRelease && trackers_.size() <= (kMostTrackers + flagged) / 2) break;
    trackers_.erase(id);
  }
}

State Watchlist::state_of(std::uint64_t id) const {
  const auto found = trackers_.find(id);
  return found == trackers_.end() ? State::normal : found->second.spell().state;
}

}  // namespace hotkeyd
