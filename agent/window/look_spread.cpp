#include "window/look_spread.hpp"

#include <algorithm>

namespace hotkeyd {

// The variance of a reading is half its squared difference from the one before. A key that has gone
// has no tally to take its half, so a rise takes both.
void LookSpread::widen(Tally& key, const Volume& news, double seconds) {
  const auto earlier = before_.find(key.id);
  auto& levels = now_[key.id];
  for (const Measure measure : {kRequests, kBytes}) {
    const Estimate& amount = news[measure];
    levels.at(measure) = static_cast<float>(amount.value / seconds);
    const double expected = earlier == before_.end() ? 0 : earlier->second.at(measure) * seconds;
    const double rise = std::max(amount.value - expected, 0.0);
    key.add_variance(measure, std::max((rise * rise) - amount.variance, 0.0));
  }
}

void LookSpread::end_look() {
  before_.swap(now_);
  now_.clear();
}

}  // namespace hotkeyd
