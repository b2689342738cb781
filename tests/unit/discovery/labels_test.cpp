#include "discovery/labels.hpp"

#include <gtest/gtest.h>

namespace hotkeyd {
namespace {

using ByPid = std::map<int, std::string>;

Whereabouts on_host(const char* base, const char* address = "") { return {base, address, {}}; }

Whereabouts contained(const char* host_name, const char* group = "") {
  return {"6379", "", {"", host_name, group, "/data"}};
}

TEST(Labels, ThePortIsEnoughWhenNoOtherServerHasIt) {
  EXPECT_EQ(Labels().assign({{1, contained("a")}, {2, on_host("6380", "::1")}}),
            (ByPid{{1, "6379"}, {2, "6380"}}));
}

TEST(Labels, AddressesTellServersOnTheHostApart) {
  EXPECT_EQ(Labels().assign({{1, on_host("6379", "127.0.0.1")}, {2, on_host("6379", "::1")}}),
            (ByPid{{1, "127.0.0.1:6379"}, {2, "[::1]:6379"}}));
}

TEST(Labels, TheHostKeepsThePlainLabelBesideAContainer) {
  EXPECT_EQ(Labels().assign({{1, contained("a\n")}, {2, on_host("6379")}}),
            (ByPid{{1, "6379@a\\x0a"}, {2, "6379"}}));
}

TEST(Labels, ASharedNameGivesWayToTheNextKind) {
  EXPECT_EQ(Labels().assign({{1, contained("same", "x")}, {2, contained("same", "y")}}),
            (ByPid{{1, "6379@x"}, {2, "6379@y"}}));
}

TEST(Labels, ALongLabelOutlastsItsNamesakeAndARestart) {
  Labels labels;
  labels.assign({{1, contained("a")}, {2, contained("b")}});
  labels.assign({});
  EXPECT_EQ(labels.assign({{3, contained("b")}}), (ByPid{{3, "6379@b"}}));
}

TEST(Labels, TwinsDoNotSwapWhenOneRestarts) {
  Labels labels;
  const Whereabouts twin = contained("same");
  EXPECT_EQ(labels.assign({{1, twin}, {2, twin}}), (ByPid{{1, "6379"}, {2, "6379#2"}}));
  EXPECT_EQ(labels.assign({{2, twin}}), (ByPid{{2, "6379#2"}}));
  EXPECT_EQ(labels.assign({{2, twin}, {3, twin}}), (ByPid{{2, "6379#2"}, {3, "6379"}}));
}

}  // namespace
}  // namespace hotkeyd
