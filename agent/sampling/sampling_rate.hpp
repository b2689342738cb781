#pragma once

#include <cstdint>

namespace hotkeyd {

// What one server may send the agent. It holds the agent to under 2% of a core.
inline constexpr double kMostSamplesPerSecond = 8'000;

struct SamplingRate {
  std::uint32_t period = 1;    // one read in so many is parsed
  std::uint32_t thinning = 1;  // one of its requests in so many is kept
  std::uint16_t reads_per_draw = 1;

  // The hooks can afford one read in `for_hooks`, and the agent one request in `for_agent`.
  static SamplingRate choose(double reads_per_second, double for_hooks, double for_agent);

  [[nodiscard]] std::uint32_t weight() const { return period * thinning; }
};

}  // namespace hotkeyd
