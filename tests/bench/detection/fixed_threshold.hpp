#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "window/summary.hpp"

namespace hotkeyd::bench {

// When each key was first flagged.
using Alarms = std::map<std::string, double>;

// The detector's rival. It flags a key whose estimated rate over the last `window_intervals` has
// been 1,000/s or more at the end of `times` intervals in a row.
class FixedThreshold {
 public:
  FixedThreshold(std::size_t window_intervals, int times)
      : counts_(window_intervals), times_(times) {}

  void take_interval(const Summary& interval, double now) {
    constexpr double kRate = 1000;
    counts_.pop_front();
    counts_.emplace_back().reserve(interval.keys.rows().size());
    absl::flat_hash_map<std::uint64_t, int> streaks;
    for (const Tally& key : interval.keys.rows()) {
      counts_.back()[key.id] = key.count();
      if (count_of(key.id) < kRate * interval.server.seconds * counts_.size()) continue;
      if ((streaks[key.id] = streaks_[key.id] + 1) >= times_) alarms_.emplace(key.name.head, now);
    }
    streaks_ = std::move(streaks);
  }

  [[nodiscard]] const Alarms& alarms() const { return alarms_; }

 private:
  [[nodiscard]] double count_of(std::uint64_t id) const {
    double count = 0;
    for (const auto& interval : counts_)
      if (const auto found = interval.find(id); found != interval.end()) count += found->second;
    return count;
  }

  std::deque<absl::flat_hash_map<std::uint64_t, double>> counts_;
  int times_;
  absl::flat_hash_map<std::uint64_t, int> streaks_;
  Alarms alarms_;
};

}  // namespace hotkeyd::bench
