#pragma once

#include <cstdint>
#include <vector>

#include "simulation/traffic.hpp"

namespace hotkeyd::bench {

// One server's generated traffic.
struct Scenario {
  double seconds = 0;
  simulation::Sampling sampling;
  std::vector<simulation::Stream> background;  // all over the same keys, in the same shape
  std::vector<simulation::Stream> planted;     // one key each

  [[nodiscard]] std::vector<simulation::Stream> streams() const;
};

// A planted stream that is this short is a spike, which should never be confirmed.
inline constexpr double kLongestSpike = 0.4;

enum class Rhythm : std::uint8_t {
  steady,
  bursty,   // on for a part of each cycle: the planted keys and, on half the servers, all others
  batched,  // each planted key gets a whole cycle's requests at once
};

Scenario make_scenario(std::uint64_t seed, Rhythm rhythm);

}  // namespace hotkeyd::bench
