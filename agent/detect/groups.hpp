#pragma once

#include "model/settings.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd {

// Flags hot slots and dominant patterns. `view.slots` should hold the busiest hundred.
void flag_groups(ServerView& view, const Thresholds& thresholds);

}  // namespace hotkeyd
