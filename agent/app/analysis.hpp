#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/detector.hpp"
#include "detect/spell_book.hpp"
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

  // Both return the changes of state. An interval ends right after a tick.
  std::vector<Change> end_tick(double seconds, double cpu_seconds, WallTime now);
  std::vector<Change> end_interval(WallTime now);
  // In place of a last tick and interval.
  void finish(double seconds, double cpu_seconds);

  // Of the sliding window, or of all of a --duration run.
  [[nodiscard]] ServerView view() const;

  [[nodiscard]] const std::string& server() const { return server_; }
  void rename(std::string server) { server_ = std::move(server); }

 private:
  [[nodiscard]] KeyView latest_figures(const KeyName& name) const;
  [[nodiscard]] KeyView key_view(const Detector::Finding& finding) const;
  [[nodiscard]] Change change_from(const Detector::Finding& finding, WallTime now) const;
  void file_interval();

  std::string server_;
  std::size_t top_;
  Thresholds thresholds_;
  IntervalRecorder recorder_;
  bool whole_run_;
  Window window_;
  Trends trends_;
  Detector detector_;
  SpellBook spells_;
  std::size_t clients_ = 0;  // in the last interval
  ServerTally total_;
  std::map<std::string, double> total_commands_;
};

}  // namespace hotkeyd
