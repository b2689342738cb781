#pragma once

#include "model/settings.hpp"

namespace hotkeyd {

// Watches until the duration is over, a signal comes, or the last given server exits.
void run(const Settings& settings);

}  // namespace hotkeyd
