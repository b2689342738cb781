#pragma once

#include <gmock/gmock.h>

#include <set>
#include <stdexcept>
#include <string>

#include "simulation/simulation.hpp"

namespace hotkeyd::simulation {

inline Stream even_load(double rate, std::size_t keys = 100'000) {
  return {.name = "item:", .rate = rate, .keys = keys};
}

// The keys that have been in that state at any time.
inline std::set<std::string> ever(const Simulation& run, Heat heat) {
  std::set<std::string> keys;
  for (const Change& change : run.changes())
    if (change.to == heat) keys.insert(change.key.name.head);
  return keys;
}

inline KeyView key_in(const Simulation& run, const std::string& name) {
  for (const KeyView& key : run.view().keys)
    if (key.name.head == name) return key;
  throw std::runtime_error("the view lacks " + name);
}

inline auto is_hot_by(auto... reasons) {
  using testing::Field;
  return Field(&KeyView::verdict, testing::AllOf(Field("heat", &Verdict::heat, Heat::hot),
                                                 Field("reasons", &Verdict::reasons,
                                                       testing::ElementsAre(reasons...))));
}

}  // namespace hotkeyd::simulation
