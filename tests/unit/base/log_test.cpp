#include "base/log.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

#include "base/rate_limit.hpp"

// Each case runs in a child, so that the logger is made anew.
namespace hotkeyd {
namespace {

void log_at_two_levels() {
  log::set_level(log::Level::warning);
  log::info("quiet");
  log::warning("loud {} %s");
  _exit(0);
}

void log_to_a_pipe_without_a_reader() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) _exit(1);
  dup2(ends[1], STDERR_FILENO);
  close(ends[0]);
  log::error("lost");
  close(STDERR_FILENO);
  log::error("lost too");
  _exit(0);
}

void log_a_flood() {
  log::hold();
  for (int line = 0; line < RateLimit::kBurst + 1000; ++line) log::info("flood");
  const std::uint64_t by_rate = log::dropped_lines();
  for (int line = 0; line < 3; ++line) log::error(std::string(200'000, 'x'));
  _exit(by_rate > 900 && log::dropped_lines() == RateLimit::kBurst + 1000 + 2 ? 0 : 1);
}

TEST(Log, CountsLinesDroppedByTheRateLimitAndByTheQueue) {
  EXPECT_EXIT(log_a_flood(), testing::ExitedWithCode(0), "");
}

TEST(Log, WritesLinesAtOrAboveTheLevelVerbatim) {
  EXPECT_EXIT(log_at_two_levels(), testing::ExitedWithCode(0),
              "^[^ ]+Z warning: loud [{][}] %s\n$");
}

TEST(Log, SurvivesAClosedStandardError) {
  EXPECT_EXIT(log_to_a_pipe_without_a_reader(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace hotkeyd
