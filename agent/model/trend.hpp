#pragma once

#include <cstddef>
#include <vector>

#include "names/key_name.hpp"

namespace hotkeyd {

// Requests a second, oldest first and ending now. A key's begin when it was first among the
// heaviest.
struct Trend {
  static constexpr double kFineSeconds = 1;
  static constexpr std::size_t kFineSteps = 120;
  static constexpr double kCoarseSeconds = 5;
  static constexpr std::size_t kCoarseSteps = 180;

  KeyName key;  // blank for a whole server
  std::vector<float> fine;
  std::vector<float> coarse;
};

}  // namespace hotkeyd
