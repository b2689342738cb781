#include "base/log.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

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

TEST(Log, WritesLinesAtOrAboveTheLevelVerbatim) {
  EXPECT_EXIT(log_at_two_levels(), testing::ExitedWithCode(0),
              "^[^ ]+Z warning: loud [{][}] %s\n$");
}

TEST(Log, SurvivesAClosedStandardError) {
  EXPECT_EXIT(log_to_a_pipe_without_a_reader(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace hotkeyd
