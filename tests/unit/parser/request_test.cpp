#include <gtest/gtest.h>

#include "unit/parser/traffic.hpp"

namespace hotkeyd {
namespace {

void expect_truth(const SeenRequest& seen, const TrueRequest& truth) {
  SCOPED_TRACE(testing::PrintToString(truth.wire.substr(0, 200)));
  ASSERT_EQ(seen.command->name, truth.command);
  ASSERT_EQ(seen.bytes_in, truth.wire.size());
  ASSERT_EQ(seen.pairing, Pairing::paired);
  ASSERT_EQ(seen.keys.size(), truth.keys.size());
  for (std::size_t i = 0; i < truth.keys.size(); ++i) {
    ASSERT_EQ(seen.keys[i].captured, truth.keys[i].substr(0, HK_MAX_KEY_BYTES));
    ASSERT_EQ(seen.keys[i].length, truth.keys[i].size());
  }
}

void expect_truth(const std::vector<TrueRequest>& truth,
                  const std::vector<std::string_view>& reads) {
  NativeAgent agent;
  NativeConnection connection(agent);
  for (const std::string_view read : reads) connection.read(read);
  connection.write(repeat("+OK\r\n", truth.size()));
  ASSERT_EQ(connection.losses().unparsed_bytes + agent.unparsed_bytes, 0);
  ASSERT_EQ(agent.requests.size(), truth.size());
  for (std::size_t i = 0; i < truth.size(); ++i) expect_truth(agent.requests[i], truth[i]);
}

TEST(Requests, AnySplitGivesTheTrueSamples) {
  for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Traffic traffic(seed);
    std::vector<TrueRequest> truth;
    std::string wire;
    for (int i = 0; i < 25; ++i)
      wire += traffic.filler() + truth.emplace_back(traffic.request()).wire;
    expect_truth(truth, traffic.split(wire));
  }
}

TEST(Requests, SplitAtEveryOffset) {
  const std::vector<TrueRequest> truth{{"set", {"k"}, array({"SET", "k", std::string(1100, 'v')})},
                                       {"get", {"a \xff'"}, "GET a\" \\xfF'\"\r\n"},
                                       {"get", {"j"}, array({"GET", "j"})}};
  const std::string wire = truth[0].wire + truth[1].wire + truth[2].wire;
  for (std::size_t cut = 1; cut < wire.size() && !HasFailure(); ++cut) {
    SCOPED_TRACE(cut);
    expect_truth(truth,
                 {std::string_view(wire).substr(0, cut), std::string_view(wire).substr(cut)});
  }
}

TEST(Requests, ACountBeyondTheArgumentsNamesNoKey) {
  expect_truth({{"eval", {}, array({"eval", "s", "3", "a", "b"})}, {"eval", {}, "eval s 3 a b\n"}},
               {array({"eval", "s", "3", "a", "b"}), "eval s 3 a b\n"});
}

TEST(Requests, ValuesAndPasswordsAreInNoChunk) {
  for (unsigned seed = 0; seed < 80; ++seed) {
    Traffic traffic(seed);
    NativeAgent agent;
    NativeConnection connection(agent);
    connection.admit = [&](std::string_view chunk) {
      // Only the numbers in a record may have that byte, by chance, so they are blanked.
      std::string records(chunk.substr(sizeof(hk_chunk)));
      for (std::size_t at = 0; at < records.size();) {
        const bool is_command = records[at] == HK_RECORD_COMMAND;
        const bool is_key = records[at] < HK_RECORD_COMMAND;
        const std::size_t size = is_command ? sizeof(hk_command_record) : sizeof(hk_key_record);
        const std::size_t text =
            is_key ? (records[at + offsetof(hk_key_record, size)] + 7) & ~7 : 0;
        records.replace(at + size - 4, 4, 4, '\0');
        if (is_command) records[at + offsetof(hk_command_record, command)] = 0;
        at += size + text;
      }
      EXPECT_EQ(records.find(kMarker), std::string::npos) << "seed " << seed;
      return true;
    };
    for (int i = 0; i < 25; ++i) {
      const std::string wire = traffic.request().wire;
      for (const std::string_view piece : traffic.split(wire)) connection.read(piece);
      traffic.write_somehow(connection, traffic.reply(1));
    }
    ASSERT_EQ(agent.requests.size(), 25);
  }
}

TEST(Requests, CommandsInsideAValueAreNotReported) {
  NativeAgent agent;
  NativeConnection connection(agent);
  connection.skip_read();
  connection.read(array({"get", "inside"}) + "other bytes");
  connection.read(array({"get", "inside"}));
  connection.read("GET inside\r\nthe end\r\n");
  connection.write("+OK\r\n");
  connection.read(array({"get", "real"}));
  connection.write("$-1\r\n");
  agent.drain();
  ASSERT_EQ(agent.requests.size(), 1);
  EXPECT_EQ(keys_of(agent.requests[0]), Words{"real"});
  EXPECT_GT(connection.losses().unparsed_bytes, 0);
}

TEST(Requests, WhatExceedsTheStepBoundCountsAsUnparsed) {
  const std::string get = array({"get", "k"});
  const auto add = [](std::size_t members) {
    return "*" + std::to_string(members + 2) + "\r\n" + bulk("sadd") + bulk("s") +
           repeat(bulk("m"), members);
  };
  const std::string rest = add(HK_STEPS_PER_ROUND * HK_ROUNDS) + get;
  NativeAgent agent;
  NativeConnection connection(agent);
  connection.read(add(262'144) + get + rest);
  EXPECT_EQ(agent.requests.size(), 2);
  EXPECT_EQ(connection.losses().unparsed_bytes + agent.unparsed_bytes, rest.size());
  connection.read(get);
  connection.write("$-1\r\n");
  ASSERT_EQ(agent.requests.size(), 3);
  EXPECT_EQ(keys_of(agent.requests[2]), Words{"k"});
}

// The sanitizers do most of the checking here.
TEST(Requests, GarbageHarmsNothing) {
  NativeAgent agent;
  for (unsigned seed = 0; seed < 400; ++seed) {
    Traffic traffic(seed);
    NativeConnection connection(agent);
    connection.admit = [&](std::string_view) { return !traffic.one_in(30); };
    const auto damage = [&](std::string wire) {
      for (std::size_t cuts = traffic.below(3); cuts > 0; --cuts)
        wire.replace(traffic.below(wire.size()), traffic.below(4),
                     traffic.pick({"*", "$", "\r\n", "-", "\"", "\\x", "4026531840", "99999999999",
                                   std::string(1, static_cast<char>(traffic.below(256)))}));
      return wire;
    };
    for (int i = 0; i < 12; ++i) {
      const std::string wire = damage(traffic.one_in(4) ? array({"exec"}) : traffic.request().wire);
      for (const std::string_view piece : traffic.split(wire))
        connection.read(piece, traffic.below(4));
      traffic.write_somehow(connection,
                            damage(traffic.one_in(4) ? "+QUEUED\r\n" : traffic.reply(2)));
    }
    if (traffic.one_in(20)) agent.drain();
  }
  agent.drain();
  agent.requests.clear();
  NativeConnection healthy(agent);
  healthy.read(array({"get", "k"}));
  healthy.write("$-1\r\n");
  ASSERT_EQ(agent.requests.size(), 1);
  EXPECT_EQ(agent.requests[0].keys.at(0).outcome, Outcome::miss);
}

}  // namespace
}  // namespace hotkeyd
