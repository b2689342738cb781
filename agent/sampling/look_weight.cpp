#include "sampling/look_weight.hpp"

#include <algorithm>
#include <cmath>

namespace hotkeyd {
namespace {

constexpr double kMostLooksOwed = 2;

}  // namespace

// By time alone a look is fair, but for one thing: the hook slows a saturated server a little, and
// uprobes slow it a lot. The server's own reads show by how much. They are trusted only as far as
// their number and their bytes agree, and within bounds, since a burst or a large upload between
// looks says nothing about the keys that were seen.
double Look::weight() const {
  constexpr double kEnoughReads = 30;
  constexpr double kMostCorrection = 1.5;
  constexpr double kMostUnderProbes = 5;
  const double by_time = seconds / window_seconds;
  if (window.reads < kEnoughReads || window.bytes_in <= 0) return by_time;
  const auto [low, high] = std::minmax(
      {(all.reads + owed.reads) / window.reads, (all.bytes_in + owed.bytes_in) / window.bytes_in});
  return std::clamp(std::clamp(by_time, low, high), std::max(by_time / kMostCorrection, 1.0),
                    by_time * (probed ? kMostUnderProbes : kMostCorrection));
}

// Under bursty load the bounds alone would count low: a full window can be corrected downwards, but
// an empty one not upwards. Only load that lasts is carried over, and not a lone burst.
IoCounts Look::still_owed(const IoCounts& all_before) const {
  IoCounts rest;
  for (const auto amount : {&IoCounts::reads, &IoCounts::bytes_in}) {
    const double most = kMostLooksOwed * std::min(all.*amount, all_before.*amount);
    rest.*amount =
        std::clamp(all.*amount + owed.*amount - (weight() * window.*amount), -most, most);
  }
  return rest;
}

bool Look::is_lumpy() const {
  const auto is_off = [&](double IoCounts::* bytes) {
    const double estimate = weight() * window.*bytes;
    return all.*bytes >= kLeastHotTraffic.*bytes * seconds &&
           std::abs(estimate - all.*bytes) > all.*bytes / 2;
  };
  return is_off(&IoCounts::bytes_in) || is_off(&IoCounts::bytes_out);
}

}  // namespace hotkeyd
