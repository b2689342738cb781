#pragma once

#include <optional>
#include <string>

#include "model/snapshot.hpp"

namespace hotkeyd {

// Advice where it is the cost of commands that matters, and not their number.

// The cheaper way to do what most of `commands` does, if one is known.
std::optional<std::string> cheaper_way(const std::vector<Part>& commands, double total);

// For a spell that is costly.
std::string advise_on_cost(const Spell& spell);

// For a key that is not hot. Empty unless each of its commands takes long.
std::string advise_on_slow_key(const KeyView& key);

}  // namespace hotkeyd
