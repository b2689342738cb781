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
inline std::set<std::string> ever(const Simulation& run, State state) {
  std::set<std::string> keys;
  for (const Change& change : run.changes())
    if (change.spell->state == state && change.spell->kind == Kind::key)
      keys.insert(change.spell->name.head);
  return keys;
}

inline KeyView key_in(const Simulation& run, const std::string& name) {
  for (const KeyView& key : run.view().keys)
    if (key.name.head == name) return key;
  throw std::runtime_error("the view lacks " + name);
}

inline auto is_hot_by(auto... reasons) {
  using testing::Field;
  return testing::AllOf(
      Field("state", &KeyView::state, State::hot),
      Field(&KeyView::spell,
            testing::Pointee(Field("reasons", &Spell::reasons, testing::ElementsAre(reasons...)))));
}

inline std::vector<State> states_of(const Simulation& run, const std::string& name) {
  std::vector<State> states;
  for (const Change& change : run.changes())
    if (change.spell->name.head == name) states.push_back(change.spell->state);
  return states;
}

// As "kind name".
inline std::vector<std::string> findings_of(const Simulation& run) {
  std::vector<std::string> names;
  for (const SpellPtr& finding : run.view().findings)
    names.push_back(std::string(name_of(finding->kind)) + ' ' + finding->name.head);
  return names;
}

inline const Settings kWholeRun{.duration = std::chrono::hours(1)};

}  // namespace hotkeyd::simulation
