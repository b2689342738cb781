#include "window/window.hpp"

#include <gtest/gtest.h>

#include "window/interval_recorder.hpp"

namespace hotkeyd {
namespace {

constexpr double kIntervalSeconds = 0.5;

class WindowTest : public testing::Test {
 protected:
  void access(const std::string& key, std::uint32_t count, std::uint32_t bytes_out = 10) {
    const RequestSample request{.command = &get_,
                                .weight = count,
                                .draw = ++draws_,
                                .pairing = Pairing::paired,
                                .bytes_out = bytes_out};
    recorder_.take_request(request);
    recorder_.take_key(request, {.captured = key,
                                 .length = static_cast<std::uint32_t>(key.size()),
                                 .bytes_out = bytes_out,
                                 .outcome = Outcome::hit});
  }

  void end_interval(Window& window) {
    recorder_.tick({.seconds = kIntervalSeconds});
    recorder_.close();
    window.add(recorder_.interval());
    recorder_.reopen();
  }

  void hold(Window& window, const std::string& key, std::uint32_t qps, int seconds) {
    for (int interval = 0; interval < 2 * seconds; ++interval) {
      if (qps != 0) access(key, qps / 2);
      end_interval(window);
    }
  }

  static double count_of(const Window& window, const std::string& key) {
    return window.view_of(make_key_name(key).id).value_or(KeyView{}).count;
  }

 private:
  const Command get_{"get"};
  IntervalRecorder recorder_;
  std::uint32_t draws_ = 0;
};

TEST_F(WindowTest, LightHashSlotsAreCountedExactlyAmongHundreds) {
  Window window(10, 100);
  for (int interval = 0; interval < 20; ++interval) {
    for (int key = 0; key < 200; ++key) access(std::to_string(key), (key + interval) % 2 ? 1 : 2);
    end_interval(window);
  }
  const ServerView view = window.view({});
  ASSERT_EQ(view.slots.size(), 100);
  for (const auto& slot : view.slots) EXPECT_EQ(static_cast<int>(slot.count) % 30, 0);
}

TEST_F(WindowTest, SlidesAndForgets) {
  Window window(10, 20);
  hold(window, "old", 100, 4);
  EXPECT_EQ(window.view({}).keys.at(0).qps, 100);
  hold(window, "old", 100, 20);
  hold(window, "new", 300, 3);
  const ServerView view = window.view({});
  EXPECT_EQ(view.seconds, 10);
  EXPECT_EQ(view.commands, 1600);
  EXPECT_EQ(view.keys.at(0).name.head, "new");
  EXPECT_EQ(view.keys.at(0).share, 900.0 / 1600);
  EXPECT_EQ(count_of(window, "old"), 700);
  hold(window, "", 0, 10);
  EXPECT_TRUE(window.view({}).keys.empty());
  EXPECT_EQ(window.view({}).commands, 0);
}

TEST_F(WindowTest, TenThousandKeysAreCountedExactly) {
  for (const auto seconds : {std::optional(10.0), std::optional<double>()}) {
    Window window(seconds, 1000);
    // The first interval ranks them the other way round.
    for (std::uint32_t interval = 0; interval < 3; ++interval) {
      for (std::uint32_t i = 1; i <= 10'000; ++i)
        access(std::to_string(i), interval == 0 ? 10'001 - i : i);
      end_interval(window);
    }
    const ServerView view = window.view({});
    ASSERT_EQ(view.keys.size(), 1000);
    for (int rank = 0; rank < 1000; ++rank) {
      ASSERT_EQ(view.keys[rank].name.head, std::to_string(10'000 - rank));
      ASSERT_EQ(view.keys[rank].count, 20'001 - rank);
    }
  }
}

TEST_F(WindowTest, HeavyKeysSurviveAFloodOfUniqueOnes) {
  Window window(10, 1);
  for (int interval = 0; interval < 2; ++interval) {
    for (int i = 0; i < 15'000; ++i) {
      access(std::to_string((interval * 15'000) + i), 1);
      if (i % 50 == 0) access("busy", 1);
      if (i % 5000 == 0) access("large", 1, 1'000'000);
    }
    end_interval(window);
  }
  const ServerView view = window.view({});
  ASSERT_EQ(view.keys.size(), 2);
  EXPECT_EQ(view.keys[0].count, 600);
  EXPECT_EQ(view.keys[1].bytes_out, 6e6);
}

TEST_F(WindowTest, ALongWindowIsOffByAtMostABucket) {
  Window window(600, 20);
  hold(window, "old", 100, 700);
  hold(window, "new", 100, 101);
  const ServerView view = window.view({});
  EXPECT_NEAR(view.seconds, 600, 30);
  EXPECT_EQ(count_of(window, "new"), 10'100);
  EXPECT_EQ(count_of(window, "old"), (view.seconds - 101) * 100);
  hold(window, "", 0, 630);
  EXPECT_TRUE(window.view({}).keys.empty());
}

TEST_F(WindowTest, TheWholeRunForgetsNothing) {
  Window window(std::nullopt, 20);
  hold(window, "early", 100, 5);
  hold(window, "", 0, 995);
  const ServerView view = window.view({});
  EXPECT_EQ(view.seconds, 1000);
  EXPECT_EQ(view.keys.at(0).count, 500);
  EXPECT_EQ(view.keys.at(0).qps, 0.5);
}

}  // namespace
}  // namespace hotkeyd
