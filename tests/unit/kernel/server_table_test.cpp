#include "kernel/server_table.hpp"

#include <gtest/gtest.h>

#include <memory>

namespace hotkeyd {
namespace {

class ServerTable : public testing::Test {
 protected:
  hk_server* add(std::uint32_t pid) { return add_server(*table, {.pid = pid}); }

  // As far as a hook looks.
  hk_server* find(std::uint32_t pid) {
    std::uint32_t index = table->first_in_bucket[pid % HK_SERVER_BUCKETS];
    for (int hop = 0; hop < HK_SERVERS_PER_BUCKET && index != 0; ++hop) {
      if (table->servers[index].pid == pid) return &table->servers[index];
      index = table->servers[index].next;
    }
    return nullptr;
  }

  static std::uint32_t colliding(int number) { return 7 + (number * HK_SERVER_BUCKETS); }

  std::unique_ptr<hk_server_table> table = std::make_unique<hk_server_table>();
};

TEST_F(ServerTable, ABucketTakesOnlyWhatAHookCanReach) {
  for (int i = 0; i < HK_SERVERS_PER_BUCKET; ++i) ASSERT_NE(add(colliding(i)), nullptr);
  EXPECT_EQ(add(colliding(HK_SERVERS_PER_BUCKET)), nullptr);
  for (int i = 0; i < HK_SERVERS_PER_BUCKET; ++i) EXPECT_NE(find(colliding(i)), nullptr);
}

TEST_F(ServerTable, RemovalAnywhereInAChainKeepsTheOthers) {
  for (int gone = 0; gone < HK_SERVERS_PER_BUCKET; ++gone) {
    *table = {};
    for (int i = 0; i < HK_SERVERS_PER_BUCKET; ++i) add(colliding(i));
    remove_server(*table, *find(colliding(gone)));
    for (int i = 0; i < HK_SERVERS_PER_BUCKET; ++i)
      EXPECT_EQ(find(colliding(i)) == nullptr, i == gone);
  }
}

TEST_F(ServerTable, AFullTableRefusesUntilAPlaceIsFreed) {
  for (std::uint32_t pid = 1; pid < HK_MAX_SERVERS; ++pid) ASSERT_NE(add(pid), nullptr);
  EXPECT_EQ(add(1000), nullptr);
  find(5)->counters.unparsed_bytes = 9;
  remove_server(*table, *find(5));
  const hk_server* server = add(1000);
  ASSERT_NE(server, nullptr);
  EXPECT_EQ(find(1000), server);
  EXPECT_EQ(server->counters.unparsed_bytes, 0);
}

}  // namespace
}  // namespace hotkeyd
