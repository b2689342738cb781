#pragma once

#include "model/settings.hpp"

namespace hotkeyd {

// `hotkeyd check`: tries everything that a run needs, and prints what can be seen of each server.
// Throws Failure at the first thing that is missing.
void check(const Settings& settings);

}  // namespace hotkeyd
