#include <gtest/gtest.h>

#include <map>

#include "unit/parser/traffic.hpp"

namespace hotkeyd {
namespace {

struct TrueAccess {
  Outcome outcome = Outcome::unknown;
  std::size_t bytes_out = 0;
  int database = 0;
};

// Both sides of a connection. Every key is named once, so that a wrong pairing shows.
class Dialogue {
 public:
  explicit Dialogue(unsigned seed) : traffic(seed) {}

  void exchange(NativeConnection& connection) {
    requests_ = replies_ = "";
    for (std::size_t i = 1 + traffic.below(6); i > 0; --i) add_something();
    for (const std::string_view piece : traffic.split(requests_)) connection.read(piece);
    traffic.write_somehow(connection, replies_);
  }

  Traffic traffic;
  std::map<std::string, TrueAccess> truth;

 private:
  void add_something() {
    if (traffic.one_in(5)) replies_ += traffic.aside();
    switch (traffic.below(10)) {
      case 0:
        add_mget();
        break;
      case 1:
        add_transaction();
        break;
      case 2:
        say({"client", "reply", "skip"}, "");
        say({"get", new_key({})}, "");
        break;
      case 3:
        say({"client", "reply", "off"}, "");
        say({"get", new_key({})}, "");
        say({"client", "reply", "on"}, "+OK\r\n");
        break;
      case 4:
        database_ = static_cast<int>(traffic.below(16));
        say({"select", std::to_string(database_)}, "+OK\r\n");
        say({"select", "99"}, "-ERR DB index is out of range\r\n");
        break;
      case 5:
        say({"subscribe", "a", "b"},
            repeat(">3\r\n" + bulk("subscribe") + bulk("a") + ":1\r\n", 2));
        say({"command", "docs"}, traffic.reply());
        break;
      default:
        const auto [key, reply] = lookup(0);
        say({"get", key}, reply);
    }
  }

  void add_mget() {
    // Each key has its element and one byte of the header.
    Words words{"mget"};
    std::string reply = "*4\r\n";
    for (int i = 0; i < 4; ++i) {
      const auto [key, element] = lookup(1);
      words.push_back(key);
      reply += (traffic.one_in(6) ? traffic.aside() : "") + element;
    }
    say(words, reply);
  }

  void add_transaction() {
    const std::string queued = "+QUEUED\r\n";
    const std::size_t count = traffic.below(4);
    std::string results = "*" + std::to_string(count) + "\r\n";
    say({"multi"}, "+OK\r\n");
    for (std::size_t i = 0; i < count; ++i) {
      const auto [key, result] = lookup(queued.size());
      say({"get", key}, queued);
      results += result;
    }
    say({"exec"}, results);
  }

  std::pair<std::string, std::string> lookup(std::size_t more_bytes) {
    const std::vector<std::pair<Outcome, std::string>> choices{
        {Outcome::hit, traffic.reply()},
        {Outcome::hit, traffic.reply(0)},
        {Outcome::miss, traffic.pick({"$-1\r\n", "*-1\r\n", "_\r\n"})},
        {Outcome::error, traffic.pick({"-WRONGTYPE not a string at all\r\n", "!3\r\nERR\r\n"})},
        {Outcome::redirect,
         traffic.pick({"-MOVED 1 a:1\r\n", "-ASK 1 a:1\r\n", "-REDIRECT a:1\r\n"})}};
    const auto& [outcome, reply] = choices[traffic.below(choices.size())];
    return {new_key({outcome, reply.size() + more_bytes}), reply};
  }

  std::string new_key(TrueAccess access) {
    std::string key = "key:" + std::to_string(truth.size());
    access.database = database_;
    truth[key] = access;
    return key;
  }

  void say(const Words& request, const std::string& reply) {
    requests_ += array(request);
    replies_ += reply;
  }

  std::string requests_;
  std::string replies_;
  int database_ = 0;
};

struct Counts {
  std::size_t accesses = 0;
  std::size_t paired = 0;
};

// Whatever the agent claims to know must be true.
Counts check(const NativeAgent& agent, const Dialogue& dialogue) {
  Counts counts;
  for (const SeenRequest& request : agent.requests) {
    for (const SeenKey& key : request.keys) {
      SCOPED_TRACE(request.command->name + " " + key.captured);
      const TrueAccess& truth = dialogue.truth.at(key.captured);
      EXPECT_EQ(request.database.value_or(truth.database), truth.database);
      counts.accesses += request.repeated ? 0 : 1;
      if (request.pairing != Pairing::paired) continue;
      ++counts.paired;
      EXPECT_EQ(key.outcome, truth.outcome);
      EXPECT_EQ(key.bytes_out, truth.bytes_out);
    }
  }
  return counts;
}

TEST(Replies, AnySplitAndSegmentationGivesTheTruePairs) {
  for (unsigned seed = 0; seed < 120 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    NativeAgent agent;
    NativeConnection connection(agent);
    Dialogue dialogue(seed);
    for (int i = 0; i < 5; ++i) dialogue.exchange(connection);
    const Counts counts = check(agent, dialogue);
    EXPECT_EQ(counts.accesses, dialogue.truth.size());
    EXPECT_EQ(counts.paired, dialogue.truth.size());
    for (const SeenRequest& request : agent.requests) EXPECT_TRUE(request.database);
  }
}

TEST(Replies, LostChunksNeverMispair) {
  Counts all;
  for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    NativeAgent agent;
    NativeConnection connection(agent);
    Dialogue dialogue(seed);
    connection.admit = [&](std::string_view) { return !dialogue.traffic.one_in(25); };
    for (int i = 0; i < 6; ++i) dialogue.exchange(connection);
    agent.drain();
    const Counts counts = check(agent, dialogue);
    EXPECT_LE(counts.accesses, dialogue.truth.size());
    all.accesses += counts.accesses;
    all.paired += counts.paired;
  }
  EXPECT_GT(all.paired, all.accesses / 10);
  EXPECT_LT(all.paired, all.accesses);
}

class OneConnection : public testing::Test {
 protected:
  NativeAgent agent;
  NativeConnection connection{agent};
};

TEST_F(OneConnection, ReplyOnIsAnsweredEvenAfterSkip) {
  connection.read("CLIENT REPLY SKIP\r\nCLIENT REPLY ON\r\nGET k\r\n");
  connection.write("+OK\r\n");
  connection.write("$-1\r\n");
  ASSERT_EQ(agent.requests.size(), 3);
  EXPECT_EQ(agent.requests[2].keys.at(0).outcome, Outcome::miss);
}

TEST_F(OneConnection, AGapMakesTheDatabaseUnknown) {
  connection.read("SELECT 5\r\nCLIENT SETNAME worker\r\nGET k\r\n");
  connection.write("+OK\r\n+OK\r\n$-1\r\n");
  connection.skip_read();
  connection.read(array({"get", "k"}));
  connection.write("$-1\r\n");
  ASSERT_EQ(agent.requests.size(), 4);
  EXPECT_EQ(agent.requests[2].database, 5);
  EXPECT_EQ(agent.requests[2].name_of_client, "worker");
  EXPECT_FALSE(agent.requests[3].database);
}

TEST_F(OneConnection, SurplusRepliesLeaveTheRequestsUnpaired) {
  connection.read("SUBSCRIBE a\r\nUNSUBSCRIBE\r\nGET k\r\n");
  connection.write(array({"subscribe", "a", "1"}) + array({"unsubscribe", "a", "0"}) + "$-1\r\n");
  ASSERT_EQ(agent.requests.size(), 3);
  EXPECT_EQ(agent.requests[2].pairing, Pairing::unpaired);
}

}  // namespace
}  // namespace hotkeyd
