#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <array>
#include <functional>

#include "detect/baseline.hpp"
#include "detect/peers.hpp"
#include "detect/tracker.hpp"

namespace hotkeyd {

// The trackers of one kind of subject on one server, and what they are compared with.
class Watchlist {
 public:
  static constexpr std::size_t kMostTrackers = 512;

  using Trackers = absl::node_hash_map<std::uint64_t, Tracker>;
  // Whether a finding already speaks for the subject, so that it may go without a tracker.
  using IsCovered = std::function<bool(const Observation&)>;

  Watchlist(Kind kind, const Thresholds& thresholds) : kind_(kind), thresholds_(thresholds) {}

  void take_tick(const Observations& tick, const Timeline& timeline);
  void take_interval(const Observations& interval, const Timeline& timeline,
                     const IsCovered& is_covered = {});
  // Once their news has been told.
  void release_idle_trackers();

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] Trackers& trackers() { return trackers_; }
  [[nodiscard]] const Trackers& trackers() const { return trackers_; }
  [[nodiscard]] State state_of(std::uint64_t id) const;

 private:
  using Seen = absl::flat_hash_map<std::uint64_t, const Observation*>;

  template <typename Admits>
  Seen admit_and_match(const Observations& observations, std::size_t places, Admits admits);
  template <typename Take>
  void judge_all(const Seen& seen, const Observations& latest, const Timeline& timeline, Take take);

  Kind kind_;
  Thresholds thresholds_;
  Baseline baseline_;
  AveragedPeers averaged_peers_;
  // Sampling makes each of these too quiet in some case, so a subject has to stand out from all.
  std::array<Peers, 3> peers_;
  Trackers trackers_;
};

}  // namespace hotkeyd
