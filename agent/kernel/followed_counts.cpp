#include "kernel/followed_counts.hpp"

#include <atomic>
#include <utility>

namespace hotkeyd {
namespace {

constexpr std::uint8_t kMinusOne = 0xff;

}  // namespace

std::uint8_t FollowedCounts::count(std::size_t counter) const {
  return std::atomic_ref(words_[counter / 4]).load(std::memory_order_relaxed) >> (counter % 4 * 8);
}

// In whole words as the hooks do, so that adding undoes a borrow from the next count.
void FollowedCounts::add(std::size_t counter, int amount) {
  std::atomic_ref(words_[counter / 4]) += static_cast<std::uint32_t>(amount) << (counter % 4 * 8);
}

void FollowedCounts::count_down(std::size_t counter) {
  if (count(counter) > 0) add(counter, -1);
}

void FollowedCounts::clear_orphans(const std::bitset<HK_FOLLOWED_COUNTERS>& in_use) {
  for (std::size_t counter = 0; counter < HK_FOLLOWED_COUNTERS; ++counter)
    if (stuck_[counter] && !in_use[counter]) add(counter, -count(counter));
}

bool FollowedCounts::check() {
  for (std::size_t counter = 0; counter < HK_FOLLOWED_COUNTERS; ++counter) {
    // A hook that took an entry over just as the agent removed it has counted down as well.
    if (count(counter) == kMinusOne) add(counter, 1);
    if (count(counter) == 0) seen_at_zero_.set(counter);
  }
  if (++checks_ < kChecksPerRound) return false;
  checks_ = 0;
  stuck_ = ~std::exchange(seen_at_zero_, {});
  if (rounds_to_wait_ > 0) --rounds_to_wait_;
  if (rounds_to_wait_ > 0 || stuck_.count() <= kStuckTolerated) return false;
  rounds_to_wait_ = kRoundsPerSearch;
  return true;
}

}  // namespace hotkeyd
