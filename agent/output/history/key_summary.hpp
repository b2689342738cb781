#pragma once

#include <string>
#include <vector>

#include "output/history/past_spell.hpp"

namespace hotkeyd::history {

// All the spells of one key on one server.
struct KeySummary {
  PastSpell latest;  // but with the peaks and reasons of them all
  std::size_t spells = 0;
  double seconds = 0;
};

// Takes the newest spell first, and gives the key that was hot for longest first.
std::vector<KeySummary> summarise(const std::vector<PastSpell>& spells);

std::string summary_json(const std::vector<KeySummary>& keys);

}  // namespace hotkeyd::history
