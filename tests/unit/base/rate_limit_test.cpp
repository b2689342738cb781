#include "base/rate_limit.hpp"

#include <gtest/gtest.h>

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::steady_clock::time_point kStart{1h};

int admitted_of_a_thousand(RateLimit& limit, std::chrono::steady_clock::time_point now) {
  int admitted = 0;
  for (int line = 0; line < 1000; ++line) admitted += limit.admit(now) ? 1 : 0;
  return admitted;
}

TEST(RateLimit, AfterABurstLinesTrickleAndTheDroppedAreCountedOnce) {
  RateLimit limit;
  EXPECT_EQ(admitted_of_a_thousand(limit, kStart), 600);
  EXPECT_EQ(limit.admit(kStart + 1s), 400);
  EXPECT_EQ(limit.admit(kStart + 1s), 0);
  EXPECT_EQ(limit.admit(kStart + 1s), std::nullopt);
}

TEST(RateLimit, ALongSilenceSavesUpOnlyOneBurst) {
  RateLimit limit;
  admitted_of_a_thousand(limit, kStart);
  EXPECT_EQ(admitted_of_a_thousand(limit, kStart + 24h), 600);
}

}  // namespace
}  // namespace hotkeyd
