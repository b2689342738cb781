#include "kernel/followed_counts.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

namespace hotkeyd {
namespace {

class FollowedCountsTest : public testing::Test {
 protected:
  void raise(std::size_t counts) { std::fill_n(words_.begin(), counts, 1); }

  int searches_in(int rounds) {
    int searches = 0;
    for (int look = 0; look < rounds * FollowedCounts::kChecksPerRound; ++look)
      searches += counts_.check();
    return searches;
  }

  std::array<std::uint32_t, HK_FOLLOWED_COUNTERS / 4> words_{};
  FollowedCounts counts_{words_};
};

TEST_F(FollowedCountsTest, SearchesAtOnceWhenEnoughAreStuckAndThenSeldom) {
  raise(FollowedCounts::kStuckTolerated);
  EXPECT_EQ(searches_in(3), 0);
  raise(FollowedCounts::kStuckTolerated + 1);
  EXPECT_EQ(searches_in(1), 1);
  EXPECT_EQ(searches_in(2 * FollowedCounts::kRoundsPerSearch), 2);
}

TEST_F(FollowedCountsTest, CountsThatComeDownAreNotStuck) {
  counts_.check();
  raise(words_.size());
  EXPECT_EQ(searches_in(1), 0);
}

TEST_F(FollowedCountsTest, CountingDownStopsAtZeroAndSparesTheNeighbours) {
  words_[1] = 0x01'01'01'01;
  counts_.count_down(6);
  counts_.count_down(6);
  EXPECT_EQ(words_[1], 0x01'00'01'01);
}

TEST_F(FollowedCountsTest, ACountBelowZeroGivesBackWhatItBorrowed) {
  words_[0] = 0x01'00'00'00 - 0x01'00;
  counts_.check();
  EXPECT_EQ(words_[0], 0x01'00'00'00);
}

}  // namespace
}  // namespace hotkeyd
