#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "output/history/past_spell.hpp"

namespace hotkeyd::history {

// All the spells of one key on one server.
struct KeySummary {
  PastSpell latest;  // but with the peaks and reasons of them all
  std::size_t spells = 0;
  double seconds = 0;
};

class Summariser {
 public:
  // Takes the newest spell first.
  void add(const PastSpell& spell);
  // Gives the key that was hot for longest first.
  std::vector<KeySummary> finish() &&;

 private:
  std::vector<KeySummary> keys_;
  std::map<std::pair<Subject, std::string>, std::size_t> places_;  // by key and server
};

std::string summary_json(const std::vector<KeySummary>& keys);

}  // namespace hotkeyd::history
