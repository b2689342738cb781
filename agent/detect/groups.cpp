#include "detect/groups.hpp"

#include "detect/peers.hpp"

namespace hotkeyd {
namespace {

// As long as it takes to confirm a key, so that the first burst seen flags nothing.
constexpr double kLeastSeconds = 1.4;
constexpr double kDeviations = 4;

// Neither one key, nor the keys that have nothing in common.
bool names_a_family(std::string_view pattern) {
  return pattern != "*" && pattern.find_first_of("*?[") != std::string_view::npos;
}

}  // namespace

void flag_groups(ServerView& view, const Thresholds& thresholds) {
  if (view.seconds < kLeastSeconds || view.coverage.sample_ratio <= 0) return;
  const double weight = 1 / view.coverage.sample_ratio;
  const auto sure_rate = [&](double count) {
    return Estimate{count, count * (weight - 1)}.at_least(kDeviations) / view.seconds;
  };

  std::vector<Peers::Peer> rates;
  rates.reserve(view.slots.size());
  for (const SlotView& slot : view.slots)
    rates.push_back({static_cast<std::uint64_t>(slot.slot), slot.count / view.seconds});
  const Peers peers(std::move(rates));
  for (SlotView& slot : view.slots)
    slot.hot = is_hot_rate(sure_rate(slot.count), thresholds,
                           [&] { return peers.outlier_rate(slot.slot, thresholds); });

  for (PatternView& pattern : view.patterns)
    pattern.dominant = pattern.share >= thresholds.dominant_share &&
                       sure_rate(pattern.count) >= thresholds.rate &&
                       names_a_family(pattern.pattern);
}

}  // namespace hotkeyd
