#pragma once

#include <map>
#include <vector>

#include "detect/groups.hpp"
#include "detect/watchlist.hpp"

namespace hotkeyd {

// Decides what is rising or hot on one server: its keys, then its families, then its hash slots,
// each by the load that those before it do not explain; and its commands, scripts and background
// work, by their CPU. Time is passed in.
class Detector {
 public:
  // A subject has a new state, or has become a finding now that its family no longer covers it.
  struct News {
    State from;
    SpellPtr spell;
    double qps;
  };

  explicit Detector(const Thresholds& thresholds);

  std::vector<News> take_tick(const Observations& tick, WallTime now);
  std::vector<News> take_interval(const Observations& interval, bool cluster, WallTime now);
  // The server has exited. If it comes back, it is watched as from the start.
  std::vector<News> stop_watching();

  // All that is rising or hot.
  [[nodiscard]] const std::vector<SpellPtr>& going_on() const { return going_on_; }

 private:
  Watchlist& list_of(Kind kind) { return watchlists_[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] bool has_hot_family(std::string_view pattern) const;
  void judge_groups(Watchlist& watchlist, const Groups& groups);
  void explain(Tracker& tracker, bool cluster) const;
  std::vector<News> publish(bool all);

  Thresholds thresholds_;
  Timeline timeline_;
  bool watching_ = false;
  std::vector<Watchlist> watchlists_;  // by kind
  FamilyFinder family_finder_;
  std::map<Subject, SpellPtr> published_;
  std::vector<SpellPtr> going_on_;
};

}  // namespace hotkeyd
