#pragma once

#include <optional>
#include <string>

#include "detect/advice.hpp"

namespace hotkeyd {

// A clause that names the one client behind a spell, if the figures show one.
std::optional<std::string> blame(const Traffic& traffic, const Circumstances& circumstances);
// Likewise by CPU, for a spell that is costly.
std::optional<std::string> blame_for_cost(const Spell& spell);

}  // namespace hotkeyd
