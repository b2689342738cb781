#pragma once

#include <cstddef>
#include <string>

#include "model/settings.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd {

// One line on what to do about a hot key, from its own figures. `clients` is how many addresses
// the server has seen: a key's only client stands out only if there are others.
std::string advise(const KeyView& key, std::size_t clients, const Thresholds& thresholds);

}  // namespace hotkeyd
