#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "detect/detector.hpp"
#include "detect/findings.hpp"
#include "detect/status.hpp"
#include "model/settings.hpp"
#include "model/snapshot.hpp"
#include "window/interval_recorder.hpp"
#include "window/trends.hpp"
#include "window/window.hpp"

namespace hotkeyd {

inline constexpr std::chrono::milliseconds kTick{50};
inline constexpr std::chrono::milliseconds kInterval{500};

// One server's way from samples to its part of the snapshot. Time is passed in.
class Analysis {
 public:
  Analysis(std::string server, const Settings& settings);

  // Samples go here.
  IntervalRecorder& recorder() { return recorder_; }
  ServerFacts& facts() { return facts_; }
  [[nodiscard]] const ServerFacts& facts() const { return facts_; }

  // These return the changes of state. An interval ends right after a tick.
  std::vector<Change> end_tick(const Vitals& vitals, WallTime now);
  std::vector<Change> end_interval(WallTime now);
  std::vector<Change> take_exit(WallTime now);

  // In place of a last tick and interval.
  void finish(const Vitals& vitals, WallTime now);

  [[nodiscard]] bool has_spells_going_on() const { return !detector_.going_on().empty(); }

  // Of the sliding window, or of all of a --duration run.
  [[nodiscard]] ServerView view() const;

 private:
  void file_interval();
  std::vector<Change> take_news(std::vector<Detector::News> news, WallTime now);
  [[nodiscard]] std::map<std::uint64_t, SpellPtr> spells_of_keys() const;
  void mark_rankings(ServerView& view) const;
  void add_verdict(ServerView& view) const;

  ServerFacts facts_;
  Thresholds thresholds_;
  bool whole_run_;
  IntervalRecorder recorder_;
  Window window_;
  Trends trends_;
  Detector detector_;
  Findings findings_;
  Health health_;

  ServerTally total_;
  std::map<std::string, double> total_commands_;
  std::uint64_t key_spells_ = 0;
};

}  // namespace hotkeyd
