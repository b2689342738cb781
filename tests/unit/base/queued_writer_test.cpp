#include "base/queued_writer.hpp"

#include <gtest/gtest.h>

#include <csignal>
#include <future>

namespace hotkeyd {
namespace {

TEST(QueuedWriter, DropsTheOldestLinesAndSaysHowMany) {
  std::string written;
  QueuedWriter writer(4, [&](const std::string& text, std::uint64_t dropped_before) {
    written += std::to_string(dropped_before) + text;
  });
  for (const char* text : {"a\nb\n", "c\n", "d\n", "e\n"}) writer.put(text);
  ASSERT_TRUE(writer.flush());
  EXPECT_EQ(written, "3d\n0e\n");
  EXPECT_EQ(writer.dropped_lines(), 3);
}

TEST(QueuedWriter, GivesUpOnAStalledReaderAndGoesOnWhenItReturns) {
  std::promise<void> reader;
  QueuedWriter writer(
      4, [back = reader.get_future().share()](const std::string&, std::uint64_t) { back.wait(); });
  writer.put("a\n");
  EXPECT_FALSE(writer.flush());
  reader.set_value();
  EXPECT_TRUE(writer.wait_until_written(std::chrono::seconds(30)));
}

TEST(QueuedWriter, BlocksSignalsOnItsOwnThreadOnly) {
  const auto blocks_sigterm = [] {
    sigset_t mask{};
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    return sigismember(&mask, SIGTERM) == 1;
  };
  bool blocked = false;
  QueuedWriter writer(4, [&](const std::string&, std::uint64_t) { blocked = blocks_sigterm(); });
  writer.put("a\n");
  ASSERT_TRUE(writer.flush());
  EXPECT_TRUE(blocked);
  EXPECT_FALSE(blocks_sigterm());
}

}  // namespace
}  // namespace hotkeyd
