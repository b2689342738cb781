#pragma once

#include <absl/container/node_hash_map.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "detect/baseline.hpp"
#include "detect/peers.hpp"
#include "detect/tracker.hpp"
#include "model/observation.hpp"
#include "model/settings.hpp"

namespace hotkeyd {

// Decides which of one server's keys are rising or hot. Time is passed in.
class Detector {
 public:
  static constexpr std::size_t kMostTrackers = 512;

  struct Finding {
    KeyName key;
    Verdict verdict;  // of a key that has cooled, all but `heat` is as it last was
    Heat before = Heat::normal;
  };

  explicit Detector(const Thresholds& thresholds) : thresholds_(thresholds) {}

  // Both return the keys whose state changed. A tick is about 50 ms, and an interval ten ticks.
  std::vector<Finding> take_tick(const Observations& tick, WallTime now);
  std::vector<Finding> take_interval(const Observations& interval, WallTime now);

  // The keys that are rising or hot.
  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  template <typename Series>
  void record(const Observations& observations, Series series, double least_samples);
  template <typename Judge>
  std::vector<Finding> judge_all(const Observations& latest, Judge judge);
  void release_trackers();

  Thresholds thresholds_;
  Timeline timeline_;
  Baseline baseline_;
  AveragedPeers averaged_peers_;
  // Sampling makes each of these too quiet in some case, so a key has to stand out from all.
  std::array<Peers, 3> peers_;
  absl::node_hash_map<std::uint64_t, Tracker> trackers_;
};

}  // namespace hotkeyd
