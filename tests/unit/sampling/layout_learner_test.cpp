#include "sampling/layout_learner.hpp"

#include <gtest/gtest.h>

#include <initializer_list>

namespace hotkeyd {
namespace {

constexpr hk_layout kFit{.client = 752,
                         .clock = 4000,
                         .argv = 80,
                         .connection = 8,
                         .counts = 0b0101,
                         .descriptors = 0b1100,
                         .commands = 0b11000};

template <typename Field>
hk_layout with(Field hk_layout::* field, int value, hk_layout fit = kFit) {
  fit.*field = value;
  return fit;
}

class LayoutLearnerTest : public testing::Test {
 protected:
  void search(std::initializer_list<hk_layout> fits, int flags = 0) {
    for (const hk_layout& fit : fits) learner_.take_fit(fit);
    sample(1, HK_CPU_SEARCHED | flags);
  }
  void sample(int times, int flags) {
    const hk_cpu_record record{.landmarks = 1 << HK_IN_COMMAND,
                               .flags = static_cast<std::uint16_t>(flags)};
    for (int i = 0; i < times; ++i) learner_.take_sample(record);
  }
  void learn() {
    search({kFit});
    search({kFit});
  }
  LayoutLearner& learner() { return learner_; }
  const hk_layout& layout() { return learner_.layout(); }

 private:
  LayoutLearner learner_;
};

TEST_F(LayoutLearnerTest, TakesWhatTwoSearchesHaveInCommon) {
  search({kFit});
  EXPECT_EQ(layout().client, 0);
  search({with(&hk_layout::counts, 0b0011, with(&hk_layout::descriptors, 0b0110))});
  EXPECT_EQ(layout().client, kFit.client);
  EXPECT_EQ(layout().clock, kFit.clock);
  EXPECT_EQ(layout().counts, 0b0001);
  EXPECT_EQ(layout().descriptors, 0b0100);
}

TEST_F(LayoutLearnerTest, PaddingIsNoCount) {
  for (int i = 0; i < 2; ++i) search({with(&hk_layout::counts, 0b1011)});
  EXPECT_EQ(layout().counts, 0b0001);
}

TEST_F(LayoutLearnerTest, LooksForAScriptsClientAgainLater) {
  learn();
  for (int i = 0; i < 4; ++i) search({kFit}, HK_CPU_NESTED);
  EXPECT_EQ(learner().searches_allowed(10), 0);
  EXPECT_GT(learner().searches_allowed(60), 0);
  EXPECT_GT(learner().searches_allowed(0), 0);
}

TEST_F(LayoutLearnerTest, OfTwoPointersToTheClientTakesTheFirst) {
  for (int i = 0; i < 2; ++i) search({with(&hk_layout::client, 760), kFit});
  EXPECT_EQ(layout().client, kFit.client);
}

TEST_F(LayoutLearnerTest, DoesNotGuessBetweenTwoArrays) {
  for (int i = 0; i < 5; ++i) search({kFit, with(&hk_layout::argv, 104)});
  EXPECT_EQ(layout().client, 0);
  search({kFit});
  EXPECT_EQ(layout().argv, kFit.argv);
}

TEST_F(LayoutLearnerTest, FindsAScriptsClientAndThenStopsSearching) {
  learn();
  EXPECT_GT(learner().searches_allowed(0), 0);
  search({kFit, with(&hk_layout::client, 900, with(&hk_layout::connection, 0))}, HK_CPU_NESTED);
  EXPECT_EQ(layout().inner_client, 900);
  EXPECT_EQ(learner().searches_allowed(0), 0);
}

TEST_F(LayoutLearnerTest, AfterFailingSearchesSeldomAndCanStillLearn) {
  for (int i = 0; i < 40; ++i) search({});
  EXPECT_TRUE(learner().has_failed());
  EXPECT_EQ(learner().searches_allowed(1), 0);
  EXPECT_GT(learner().searches_allowed(5), 0);
  EXPECT_EQ(learner().searches_allowed(1), 0);
  learn();
  EXPECT_FALSE(learner().has_failed());
}

TEST_F(LayoutLearnerTest, GivesUpALayoutOnlyIfMostCommandsCannotBeRead) {
  learn();
  for (int i = 0; i < 1000; ++i) {
    sample(1, 0);
    sample(2, HK_CPU_COMMAND_READ);
  }
  EXPECT_EQ(layout().client, kFit.client);
  sample(200, 0);
  EXPECT_EQ(layout().client, 0);
}

}  // namespace
}  // namespace hotkeyd
