// Entering a connection in mid-stream.
#include <gtest/gtest.h>

#include "unit/parser/traffic.hpp"

namespace hotkeyd {
namespace {

class Entry : public testing::Test {
 protected:
  Entry() {
    connection.admit = [this](std::string_view chunk) {
      ring += chunk;
      return true;
    };
  }

  // The first `cut` bytes go by unseen.
  void enter(std::string_view wire, std::size_t cut, std::size_t replies) {
    connection.skip_read();
    connection.read(wire.substr(0, cut), 0);
    connection.read(wire.substr(cut), 2);
    connection.write(repeat("+OK\r\n", replies));
  }

  void prove_inline() { enter(repeat("PING\r\n", 4), 0, 4); }

  Words keys() {
    agent.drain();
    Words all;
    for (const SeenRequest& request : agent.requests)
      for (const SeenKey& key : request.keys) all.push_back(key.captured);
    return all;
  }

  [[nodiscard]] std::uint64_t unparsed_commands() const {
    return connection.losses().unparsed_commands + agent.unparsed_commands;
  }

  NativeAgent agent;
  NativeConnection connection{agent};
  std::string ring;
};

TEST_F(Entry, TheFirstRequestIsFoundAtAnyOffset) {
  const std::string set =
      array({"set", "k", repeat("text\n*1 or *2\n*3\r\n", 2) + repeat("v", 4100)});
  for (std::size_t cut = 1; cut < set.size() - 1; ++cut) enter(set + array({"get", "j"}), cut, 2);
  EXPECT_EQ(keys().size() + (unparsed_commands() / 2), set.size() - 2);
  EXPECT_EQ(unparsed_commands() / 2, 6);  // the cuts that fall just before a decoy
  EXPECT_EQ(keys(), Words(keys().size(), "j"));
}

TEST_F(Entry, AnEarlierRequestsReplyProvesNothing) {
  enter(array({"set", "k", "text\n*2\r\n$3\r\nget\r\n$9\r\nsec"}), 30, 1);
  connection.read("more\r\n");
  EXPECT_EQ(keys(), Words{});
}

TEST_F(Entry, LinesStayInTheKernelUntilTheServerHasAnsweredSome) {
  for (int i = 0; i < 4; ++i) enter(i % 2 ? "GET secret\r\n" : "SELECT secret\r\n", 0, 1);
  EXPECT_EQ(ring.find("secret"), std::string::npos);
  EXPECT_EQ(unparsed_commands(), 4 * 2);
  enter("GET k\r\n", 0, 1);
  EXPECT_EQ(keys(), Words{"k"});
}

TEST_F(Entry, AValueOfCommandLinesStaysInTheKernel) {
  const std::string set = array({"set", "k", repeat("GET secret\r\n", 20) + "GET secret"});
  for (std::size_t cut = 1; cut < set.size(); ++cut) enter(set, cut, 1);
  EXPECT_EQ(ring.find("secret"), std::string::npos);
  EXPECT_EQ(keys(), Words{});
}

TEST_F(Entry, TheEndOfALineIsNoCommand) {
  prove_inline();
  const std::string line = "SET budget secret\r\n";
  for (std::size_t cut = 1; cut < line.size(); ++cut) enter(line + line, cut, 2);
  EXPECT_EQ(keys(), Words(line.size() - 1, "budget"));
  EXPECT_EQ(ring.find("secret"), std::string::npos);
}

TEST_F(Entry, LinesNeedExactlyTheirReplies) {
  prove_inline();
  enter("GET a\r\nBLPOP b 0\r\nGET c\r\n", 0, 1);
  EXPECT_EQ(keys(), Words{});
  EXPECT_EQ(unparsed_commands(), (4 + 3) * 2);
}

TEST_F(Entry, ASlotImportIsToldByWhatTheServerWrites) {
  const std::string add = array({"sadd", "moved", "member"});
  enter(add, 0, 0);
  connection.write(array({"CLUSTER", "SYNCSLOTS", "ACK"}));
  connection.read(add);
  EXPECT_EQ(keys(), Words{});
  EXPECT_EQ(unparsed_commands(), 2);
}

TEST_F(Entry, ValkeysClusterBusIsNoLoss) {
  connection.read(std::string_view("RCmb\0\0\t\0\0\1G\203\0\0", 14));
  connection.read("\n" + std::string(2000, '\xff') + "\n");
  EXPECT_EQ(ring, "");
  EXPECT_EQ(connection.losses().unparsed_bytes, 0);
}

TEST_F(Entry, AClientCannotPassForANode) {
  connection.read(array({"cluster", "syncslots", "ack"}));
  connection.write("-ERR no\r\n");
  connection.read(array({"get", "k"}));
  connection.write("$-1\r\n");
  EXPECT_EQ(keys(), Words{"k"});
}

}  // namespace
}  // namespace hotkeyd
