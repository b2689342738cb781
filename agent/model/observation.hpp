#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "names/key_name.hpp"

// What the windows hand to the detector.
namespace hotkeyd {

// A total estimated from weighted samples. Without sampling the variance is 0.
struct Estimate {
  double value = 0;
  double variance = 0;

  // How many independent samples of equal weight would be as precise.
  [[nodiscard]] double effective_samples() const {
    return variance > 0 ? value * value / variance : HUGE_VAL;
  }

  // The square root of a Poisson count has a deviation of 1/2, even when the count is small.
  [[nodiscard]] double at_least(double deviations) const {
    if (value <= 0) return 0;
    const double part = std::max(0.0, 1 - (deviations / 2 / std::sqrt(effective_samples())));
    return value * part * part;
  }
};

// One key's traffic over some time.
struct Volume {
  Estimate count;
  Estimate bytes;
  double reads = 0;  // those whose reply was seen
  double misses = 0;

  void add(const Volume& other, double sign = 1) {
    count.value += sign * other.count.value;
    count.variance += sign * other.count.variance;
    bytes.value += sign * other.bytes.value;
    bytes.variance += sign * other.bytes.variance;
    reads += sign * other.reads;
    misses += sign * other.misses;
  }
};

struct Observation {
  const KeyName* key;  // valid until the window takes more samples
  Volume volume;
};

// Every key that was seen in a tick or a slot.
struct Observations {
  double seconds = 0;
  double accesses = 0;  // of all keys
  std::vector<Observation> keys;
};

}  // namespace hotkeyd
