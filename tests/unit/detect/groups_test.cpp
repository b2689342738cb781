#include "detect/groups.hpp"

#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "app/analysis.hpp"
#include "window/hash_slot.hpp"

namespace hotkeyd {
namespace {

using testing::Each;
using testing::Field;

// Two seconds of GETs, sampled 1 in `weight`, of the keys that `name` makes from random numbers.
ServerView view_of_load(std::uint32_t qps, std::uint32_t weight,
                        const std::function<std::string(std::uint64_t)>& name) {
  static const Command kGet{"get"};
  std::seed_seq seed{1};
  std::mt19937_64 random(seed);
  Analysis analysis("6379", {});
  RequestSample request{.command = &kGet, .weight = weight, .pairing = Pairing::paired};
  WallTime now;
  for (int tick = 1; tick <= 40; ++tick) {
    for (std::uint32_t sample = 0; sample < qps / weight / 20; ++sample) {
      const std::string key = name(random());
      ++request.draw;
      analysis.recorder().take_request(request);
      analysis.recorder().take_key(
          request, {.captured = key, .length = static_cast<std::uint32_t>(key.size())});
    }
    analysis.end_tick(0.05, 0, now += kTick);
    if (tick % 10 == 0) analysis.end_interval(now);
  }
  return analysis.view();
}

TEST(Groups, AFamilyIsNamedThoughNoKeyIsHot) {
  const ServerView view = view_of_load(20'000, 1, [](std::uint64_t number) {
    return (number % 10 < 6 ? "friends:" : "item:") + std::to_string(number / 10 % 100'000);
  });
  EXPECT_TRUE(view.spells.empty());
  ASSERT_EQ(view.patterns.size(), 2U);
  EXPECT_EQ(view.patterns[0].pattern, "friends:*");
  EXPECT_NEAR(view.patterns[0].share, 0.6, 0.02);
  EXPECT_TRUE(view.patterns[0].dominant);
  EXPECT_FALSE(view.patterns[1].dominant);
}

TEST(Groups, ASlotIsHotThoughNoKeyIs) {
  for (const std::uint32_t weight : {1, 16}) {
    const ServerView view = view_of_load(3200, weight, [](std::uint64_t number) {
      return "{t}:" + std::to_string(1 + (number % 10'000));
    });
    EXPECT_TRUE(view.spells.empty());
    ASSERT_EQ(view.slots.size(), 1U);
    EXPECT_EQ(view.slots[0].slot, hash_slot("t", 1));
    EXPECT_TRUE(view.slots[0].hot);
  }
}

TEST(Groups, EvenLoadHasNoHotSlot) {
  for (const auto& [qps, weight] : {std::pair{20'000U, 1U}, {500'000, 64}, {1'000'000, 4096}}) {
    for (const std::uint64_t keys : {1000, 1'000'000}) {
      const ServerView view = view_of_load(
          qps, weight, [&](std::uint64_t number) { return "k:" + std::to_string(number % keys); });
      EXPECT_FALSE(view.slots.empty());
      EXPECT_THAT(view.slots, Each(Field(&SlotView::hot, false))) << qps << "/s over " << keys;
    }
  }
}

TEST(Groups, OnlyABusyFamilyDominates) {
  ServerView view{.seconds = 10};
  view.patterns = {{"*", 1e5, 0.9}, {"config", 1e5, 0.9}, {"a:*", 900, 0.9}, {"a:?", 1e5, 0.9}};
  flag_groups(view, {});
  for (const PatternView& pattern : view.patterns)
    EXPECT_EQ(pattern.dominant, pattern.pattern == "a:?") << pattern.pattern;
}

}  // namespace
}  // namespace hotkeyd
