#include "reading.hpp"

namespace hotkeyd {
namespace {

using testing::HasSubstr;

FeedAddress address_of(const std::string& url) { return *settings_of({"--publish", url}).feed; }

TEST(FeedUrl, GivesHostPortAndDatabase) {
  const FeedAddress full = address_of("REDIS://[::1]:7000/3");
  EXPECT_EQ(full.host, "::1");
  EXPECT_EQ(full.port, 7000);
  EXPECT_EQ(full.database, 3);
  for (const std::string host : {"my_cache-1.example", "10.0.0.5", "10-0-0-5.example", "1st"}) {
    const FeedAddress bare = address_of("redis://" + host + "/");
    EXPECT_EQ(bare.host, host);
    EXPECT_EQ(bare.port, 6379);
    EXPECT_EQ(bare.database, 0);
  }
}

TEST(FeedUrl, RefusesWhatItWouldOtherwiseIgnore) {
  for (const char* url :
       {"host", "http://host", "redis:host", "redis://", "redis://@host",
        "redis://host:", "redis://a,b", "redis://a%00b", "redis://[::1", "redis://host/-1",
        "redis://host/1/2", "redis://host/99999999999", "redis://host?db=1", "redis://host#1"})
    EXPECT_THAT(refusal_of({"--publish", url}), HasSubstr("not a Redis URL")) << url;
  for (const char* url : {"redis://host:0", "redis://host:65536", "redis://host:99999"})
    EXPECT_THAT(refusal_of({"--publish", url}), HasSubstr("impossible port")) << url;
}

}  // namespace
}  // namespace hotkeyd
