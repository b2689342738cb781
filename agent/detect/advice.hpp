#pragma once

#include <cstddef>
#include <string>

#include "model/settings.hpp"
#include "model/spell.hpp"

namespace hotkeyd {

// What advice depends on, beside the spell's own figures.
struct Circumstances {
  const Traffic& before;  // the onset
  std::size_t clients;    // the server's: a key's only client stands out only if there are others
  bool cluster;
  const Thresholds& thresholds;
};

// One line on what to do about a spell.
std::string advise(const Spell& spell, const Circumstances& circumstances);

}  // namespace hotkeyd
