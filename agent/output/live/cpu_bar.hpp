#pragma once

#include "model/cpu_part.hpp"
#include "output/live/text.hpp"

namespace hotkeyd::live {

// Where the main thread's CPU goes. The whole bar is one core, and each leading part has a fill of
// its own, so it needs no colour:
//
//   CPU      [############==.     ] # commands 61%  = network 9%
Line cpu_bar(const CpuParts& parts, int width);

}  // namespace hotkeyd::live
