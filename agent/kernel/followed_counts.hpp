#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>

#include "hotkeyd/limits.h"

namespace hotkeyd {

// The agent's side of the counts that tell a hook which sockets may be in a run. No hook sees a
// server close a socket, as after QUIT or a timeout, so its count would stay up for good. Every
// other socket that shares the count would then pay for a map lookup in each call.
class FollowedCounts {
 public:
  static constexpr int kChecksPerRound = 10;
  // Blocked clients hold their counts up too, so a search may well find nothing.
  static constexpr int kRoundsPerSearch = 12;
  static constexpr std::size_t kStuckTolerated = HK_FOLLOWED_COUNTERS / 256;

  using Words = std::span<std::uint32_t, HK_FOLLOWED_COUNTERS / 4>;
  explicit FollowedCounts(Words words) : words_(words) {}

  // Returns whether so many counts stayed up for a whole round that closed sockets are worth a
  // search.
  bool check();
  void count_down(std::size_t counter);
  // Clears those that stayed up for the last round, though no connection is in them. That happens
  // when the map is full and evicts a connection in mid-run.
  void clear_orphans(const std::bitset<HK_FOLLOWED_COUNTERS>& in_use);

 private:
  [[nodiscard]] std::uint8_t count(std::size_t counter) const;
  void add(std::size_t counter, int amount);

  Words words_;
  std::bitset<HK_FOLLOWED_COUNTERS> seen_at_zero_;  // in this round
  std::bitset<HK_FOLLOWED_COUNTERS> stuck_;         // in the last
  int checks_ = 0;
  int rounds_to_wait_ = 0;
};

}  // namespace hotkeyd
