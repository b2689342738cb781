#include "sampling/tls_replay.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace hotkeyd {
namespace {

constexpr std::uint64_t kRequestBytes = 50;

class TlsReplayTest : public testing::Test, public SampleSink {
 public:
  void take_request(const RequestSample& request) override {
    ++samples;
    total += request.weight;
    last = request;
    client_names.emplace(request.client_name);
  }
  void take_key(const RequestSample& request, const KeySample& key) override {
    counts[std::string(key.captured)] += request.weight;
  }
  void take_blindness(int /*pid*/, const Blindness& /*blindness*/) override { ADD_FAILURE(); }

  void keep(const std::string& key, const RequestSample& request = {.pairing = Pairing::paired}) {
    replay.keep_request(request);
    replay.keep_key(request, {.captured = key});
  }
  void look(const std::string& key, std::uint64_t requests) {
    for (std::uint64_t count = 0; count < requests; ++count) keep(key);
    replay.renew(requests * kRequestBytes);
  }
  bool pass(std::uint64_t requests) { return replay.stand_in_for(requests * kRequestBytes, *this); }

  TlsReplay replay;
  int samples = 0;
  double total = 0;
  RequestSample last;
  std::map<std::string, double> counts;
  std::set<std::string> client_names;
};

TEST_F(TlsReplayTest, NothingStandsInBeforeALookHasEnded) {
  keep("key");
  EXPECT_FALSE(pass(1000));
  EXPECT_EQ(samples, 0);
}

TEST_F(TlsReplayTest, BytesSetTheCountsAndTheLookSetsTheShares) {
  for (int count = 0; count < 1000; ++count) keep(count % 4 ? "most" : "rest");
  replay.renew(1000 * kRequestBytes);
  for (int tick = 0; tick < 1000; ++tick) ASSERT_TRUE(pass(40));
  EXPECT_NEAR(counts["most"], 30'000, 100);
  EXPECT_NEAR(counts["rest"], 10'000, 100);
}

TEST_F(TlsReplayTest, NoBytesCountNothing) {
  look("key", 100);
  EXPECT_TRUE(pass(0));
  EXPECT_EQ(samples, 0);
}

TEST_F(TlsReplayTest, ANewLookReplacesTheOldAndIsUsedAboutOnce) {
  look("old", 1000);
  pass(6400);
  look("new", 100);
  samples = 0;
  pass(6400);
  EXPECT_NEAR(counts["old"], 6400, 64);
  EXPECT_NEAR(counts["new"], 6400, 128);
  EXPECT_NEAR(samples, 100, 3);
}

TEST_F(TlsReplayTest, ALookWithNoRequestsLeavesTheBytesUnseen) {
  look("old", 100);
  replay.renew(5000);
  EXPECT_FALSE(pass(1000));
}

TEST_F(TlsReplayTest, ASurgeTakesFewSamples) {
  look("key", 100);
  pass(10'000'000);
  EXPECT_NEAR(total, 10'000'000, 100'000);
  EXPECT_LT(samples, 2000);
}

TEST_F(TlsReplayTest, ASlowReplyIsOneRequestThatIsNotAwaitedAgain) {
  keep("slow", {.pairing = Pairing::waiting});
  keep("slow", {.repeated = true, .pairing = Pairing::paired});
  replay.renew(kRequestBytes);
  pass(100);
  EXPECT_EQ(samples, 1);
  EXPECT_EQ(counts["slow"], total);
  EXPECT_EQ(last.pairing, Pairing::unpaired);
}

TEST_F(TlsReplayTest, NamesOutliveTheCallThatBroughtThem) {
  std::string name = "worker";
  keep(name, {.client_name = name});
  name.assign("erased");
  replay.renew(kRequestBytes);
  pass(100);
  EXPECT_TRUE(counts.contains("worker"));
  EXPECT_EQ(client_names, std::set<std::string>{"worker"});
}

TEST_F(TlsReplayTest, ALongLookKeepsItsEndButIsScaledWhole) {
  for (int count = 0; count < 20'000; ++count) keep(count < 10'000 ? "early" : "late");
  replay.renew(20'000 * kRequestBytes);
  pass(1'000'000);
  EXPECT_FALSE(counts.contains("early"));
  EXPECT_NEAR(counts["late"], 1'000'000, 1000);
}

}  // namespace
}  // namespace hotkeyd
