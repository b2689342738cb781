#pragma once

#include <deque>

#include "base/time.hpp"
#include "model/observation.hpp"

namespace hotkeyd {

// Who did what to one subject, in each of the last intervals in which anything was done to it.
class RecentTallies {
 public:
  void add(const Tally& tally, const Conditions& conditions, WallTime end);
  void clear() { entries_.clear(); }

  // Three seconds of it, or more where samples are few.
  [[nodiscard]] Traffic latest_since(WallTime onset) const;
  // What there was in the last seconds up to then.
  [[nodiscard]] Traffic before(WallTime onset) const;

 private:
  struct Entry {
    Tally tally;
    WallTime end;
    double seconds;
    double all_accesses;
  };

  std::deque<Entry> entries_;  // the newest first
};

}  // namespace hotkeyd
