#include "window/top_table.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace hotkeyd {
namespace {

constexpr std::size_t kCapacity = 64;

class TopTableTest : public testing::Test {
 protected:
  struct Row {
    std::uint64_t id = 0;
    double head_start = 0;
    double count = 0;
    [[nodiscard]] double load() const { return count; }
  };

  void add(std::uint64_t id, double count = 1) {
    table.at(id, [](Row&) {}).count += count;
    truth.at(id) += count;
    total += count;
  }

  void expect_within_bound() {
    EXPECT_LE(table.rows().size(), kCapacity);
    EXPECT_LT(table.error(), 2 * total / kCapacity);
    for (std::uint64_t id = 0; id < truth.size(); ++id) {
      const Row* row = table.find(id);
      const double count = row != nullptr ? row->count : 0;
      ASSERT_LE(count, truth[id]) << id;
      ASSERT_GE(count, truth[id] - table.error()) << id;
    }
  }

  TopTable<Row> table{kCapacity};
  std::vector<double> truth = std::vector<double>(10'000);
  double total = 0;
};

TEST_F(TopTableTest, IsExactUntilFullAndAgainOnceCleared) {
  for (std::uint64_t i = 0; i < 10 * kCapacity; ++i) add(i % kCapacity, static_cast<double>(i));
  EXPECT_EQ(table.error(), 0);
  expect_within_bound();
  add(kCapacity);
  EXPECT_GT(table.error(), 0);
  table.clear();
  EXPECT_EQ(table.error(), 0);
  EXPECT_EQ(table.find(kCapacity), nullptr);
}

TEST_F(TopTableTest, KeepsItsBoundOnZipf) {
  std::vector<double> weights;
  for (std::size_t rank = 1; rank <= truth.size(); ++rank) weights.push_back(std::pow(rank, -0.99));
  std::discrete_distribution<std::uint64_t> zipf(weights.begin(), weights.end());
  std::mt19937 random(1);
  for (int i = 0; i < 30'000; ++i) add(zipf(random));
  expect_within_bound();
}

TEST_F(TopTableTest, KeepsItsBoundWhenKeysReturnJustAfterEviction) {
  for (std::uint64_t i = 0; i < 20'000; ++i) add(i % (kCapacity + 1));
  expect_within_bound();
}

TEST_F(TopTableTest, ALateKeyDisplacesEntrenchedOnes) {
  for (std::uint64_t id = 1; id <= kCapacity; ++id) add(id, 100 + static_cast<double>(id));
  for (std::uint64_t id = kCapacity + 1; id < truth.size(); ++id) {
    add(id);
    if (id % 8 == 0) add(0);
  }
  expect_within_bound();
  EXPECT_NE(table.find(0), nullptr);
}

}  // namespace
}  // namespace hotkeyd
