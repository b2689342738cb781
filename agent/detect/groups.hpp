#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "detect/watchlist.hpp"

namespace hotkeyd {

// The families or the hash slots of one interval, each with the load that is its own to explain.
struct Groups {
  // The keys behind a group's load.
  struct Members {
    std::vector<KeyName> leading;
    std::size_t count = 0;
  };

  Observations observations;
  std::deque<Tally> tallies;                 // which the observations point to
  std::map<std::uint64_t, Members> members;  // by the group's id
};

// Neither one key, nor the keys that have nothing in common.
bool names_a_family(std::string_view pattern);

// A family is more than five keys of one pattern that are hot together.
class FamilyFinder {
 public:
  explicit FamilyFinder(const Thresholds& thresholds) : thresholds_(thresholds) {}

  Groups find(const Observations& interval, const Watchlist& keys, const Watchlist& families);

  // As of the last find(): whether the key has a quarter of its pattern's hot load. It is then a
  // finding of its own.
  [[nodiscard]] bool stands_apart(std::uint64_t key_id) const { return apart_.contains(key_id); }

 private:
  Thresholds thresholds_;
  std::map<std::uint64_t, std::size_t> streaks_;  // by family: intervals of typically hot keys
  std::set<std::uint64_t> apart_;
};

// Each slot without the keys that are told by themselves or by their family.
Groups find_slots(const Observations& interval, const Thresholds& thresholds,
                  const std::function<bool(const Observation&)>& is_told);

}  // namespace hotkeyd
