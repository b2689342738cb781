#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <vector>

#include "model/spell.hpp"

namespace hotkeyd {

// Longer than any usual scrape interval, so that what happens between two scrapes is still told.
inline constexpr std::chrono::seconds kEventMemory{120};

// One server's spells, and which of them are its findings, in which order.
class Findings {
 public:
  static constexpr std::size_t kMostEnded = 1000;

  // Over a whole run, a spell that has ended is still a finding, and is not forgotten.
  explicit Findings(bool whole_run) : whole_run_(whole_run) {}

  void add_ended(SpellPtr spell);
  void update(const std::vector<SpellPtr>& going_on, WallTime now);

  [[nodiscard]] const std::vector<SpellPtr>& findings() const { return findings_; }
  // The findings, then the other hot spells, then the other ended ones, the latest first.
  [[nodiscard]] const std::vector<SpellPtr>& spells() const { return spells_; }

 private:
  void put_in_order(std::vector<SpellPtr>& hot) const;

  bool whole_run_;
  std::deque<SpellPtr> ended_;  // the latest first
  std::vector<SpellPtr> findings_;
  std::vector<SpellPtr> spells_;
};

}  // namespace hotkeyd
