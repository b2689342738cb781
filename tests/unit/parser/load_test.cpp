#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <map>

#include "decode/decoder.hpp"
#include "unit/parser/traffic.hpp"

namespace hotkeyd {
namespace {

constexpr std::size_t kReadBytes = 16 << 10;
constexpr std::uint32_t kPeriod = 4;

// A server that reads 16 KiB at a time, with a coin for each read, and answers what is whole.
class Sampling : public testing::Test {
 protected:
  void set(const std::string& key, std::size_t value_bytes) {
    wire_ += array({"set", key, std::string(value_bytes, 'v')});
    ends_.push_back(wire_.size());
    ++truth_[key];
  }

  void serve() {
    for (std::size_t at = 0; at < wire_.size(); at += kReadBytes) {
      connection_.read(std::string_view(wire_).substr(at, kReadBytes),
                       traffic.one_in(kPeriod) ? kPeriod : 0);
      std::string replies;
      for (; !ends_.empty() && ends_.front() <= at + kReadBytes; ends_.pop_front())
        replies += "+OK\r\n";
      connection_.write(replies);
    }
    wire_.clear();
  }

  void expect_unbiased(double tolerance) {
    agent_.drain();
    std::map<std::string, double> estimates;
    for (const SeenRequest& request : agent_.requests)
      if (!request.repeated) estimates[request.keys.at(0).captured] += request.weight;
    for (const auto& [key, count] : truth_)
      EXPECT_NEAR(estimates[key] / count, 1, tolerance) << key;
    EXPECT_EQ(connection_.losses().unparsed_bytes + agent_.unparsed_bytes, 0);
  }

  void thin(std::uint32_t thinning) { connection_.set_thinning(thinning); }

  Traffic traffic{1};

 private:
  NativeAgent agent_;
  NativeConnection connection_{agent_};
  std::string wire_;
  std::deque<std::size_t> ends_;
  std::map<std::string, double> truth_;
};

// Each tolerance is about four deviations.
TEST_F(Sampling, PlaceAndSizeInAPipelineDoNotMatter) {
  for (int i = 0; i < 4000; ++i) {
    set("first", 10);
    if (traffic.one_in(2)) {
      set("large", 40'000);
      set("after large", 10);
    }
    set("last", 10);
    serve();
  }
  expect_unbiased(0.15);
}

TEST_F(Sampling, AnEndlessStreamIsThinnedEvenly) {
  for (int i = 0; i < 40'000; ++i) {
    if (traffic.one_in(40))
      set("large", 40'000);
    else
      set("small", traffic.below(1200));
  }
  serve();
  expect_unbiased(0.2);
}

std::size_t counted(const NativeAgent& agent) {
  std::size_t count = 0;
  for (const SeenRequest& request : agent.requests) count += request.repeated ? 0 : 1;
  return count;
}

TEST_F(Sampling, ThinningFavoursNoPlaceInAPipeline) {
  thin(4);
  for (int pipeline = 0; pipeline < 3000; ++pipeline) {
    for (int i = 0; i < 4; ++i)
      for (const char* key : {"a", "b", "c", "d"}) set(key, 1);
    serve();
  }
  expect_unbiased(0.2);
}

TEST(DecoderMemory, UnansweredRequestsAreBoundedAndAllCounted) {
  // Each read ends inside a request, whose key has to outlast the shedding.
  const std::string set = array({"set", "k", "value"});
  const std::size_t cut = set.size() - 3;
  const std::string gets = repeat(array({"get", std::string(8000, 'k')}), 40);
  NativeAgent agent;
  std::deque<NativeConnection> connections;
  for (int i = 0; i < 100; ++i) {
    connections.emplace_back(agent).read(gets + set.substr(0, cut));
    ASSERT_LE(agent.decoder->waiting_bytes(), Decoder::kMostWaitingBytes);
  }
  for (NativeConnection& connection : connections) connection.read(set.substr(cut));
  agent.drain();
  EXPECT_EQ(counted(agent), 100 * 41);
  EXPECT_EQ(agent.decoder->waiting_bytes(), 0);
  EXPECT_EQ(agent.unparsed_bytes, 0);
}

TEST(DecoderMemory, KeysThatCannotBeHeldCountAsUnparsed) {
  const std::string keys = repeat(bulk(std::string(8000, 'k')), 100);
  NativeAgent agent;
  NativeConnection connection(agent);
  connection.read("*2001\r\n" + bulk("del"));
  for (int i = 0; i < 20; ++i) {
    connection.read(keys);
    ASSERT_LE(agent.decoder->waiting_bytes(), Decoder::kMostWaitingBytes);
  }
  connection.write(":0\r\n");
  ASSERT_EQ(agent.requests.size(), 1);
  const std::size_t lost = 2000 - agent.requests[0].keys.size();
  EXPECT_GT(lost, 0);
  EXPECT_NEAR(agent.unparsed_bytes, lost * bulk(std::string(8000, 'k')).size(), 20);
}

TEST(DecoderMemory, AKeyThatArrivesKeepsItsBytesWhenShorterOnesAreLost) {
  NativeAgent agent;
  NativeConnection connection(agent);
  connection.admit = [](std::string_view chunk) {
    return chunk.find("lost") == std::string_view::npos;
  };
  connection.read(array({"ping"}));
  connection.write("+PONG\r\n");
  connection.read("*3\r\n" + bulk("del") + bulk("lost"));
  connection.read(bulk(std::string(100, 'k')));
  agent.drain();
  ASSERT_EQ(agent.requests.size(), 2);
  EXPECT_GE(agent.requests[1].bytes_in, 100);
  EXPECT_GT(agent.unparsed_bytes, 0);
}

TEST(DecoderMemory, RequestsWithRepliesOffDoNotWait) {
  NativeAgent agent;
  NativeConnection connection(agent);
  connection.read(array({"client", "reply", "off"}) + repeat(array({"set", "k", "v"}), 2000));
  EXPECT_EQ(counted(agent), 2001);
  EXPECT_EQ(agent.decoder->waiting_bytes(), 0);
}

TEST(DecoderMemory, OldConnectionsAreForgottenButTheirRequestsCount) {
  constexpr std::size_t kConnections = Decoder::kMostConnections + 500;
  const std::string get = array({"get", "k"});
  NativeAgent agent;
  for (std::size_t i = 0; i < kConnections; ++i) {
    NativeConnection(agent).read(get);
    ASSERT_LE(agent.decoder->connections(), Decoder::kMostConnections);
  }
  agent.drain();
  EXPECT_EQ(counted(agent), kConnections);
}

}  // namespace
}  // namespace hotkeyd
