#include "window/patterns.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "window/hash_slot.hpp"

namespace hotkeyd {
namespace {

class PatternsTest : public testing::Test {
 protected:
  using Family = std::function<std::string()>;

  std::string drawn(std::string_view alphabet, std::size_t length) {
    std::string text;
    while (text.size() < length) text += alphabet[random_() % alphabet.size()];
    return text;
  }
  std::string word() { return drawn("abcdefghijklmnopqrstuvwxyz", 5 + (random_() % 5)); }
  std::string number() { return std::to_string(random_() % 1'000'000); }
  std::string hex(std::size_t length) { return drawn("0123456789abcdef", length); }
  std::string binary() {
    std::string bytes;
    while (bytes.size() < 16) bytes += static_cast<char>(random_());
    return bytes;
  }

  void learn(const Family& family, int keys = 2000) {
    for (int key = 0; key < keys; ++key) patterns_.learn(make_key_name(family()));
  }
  std::string pattern_of(const std::string& key) {
    return std::string(patterns_.pattern_of(make_key_name(key)));
  }
  int percent_named(const std::string& pattern, const Family& family) {
    int named = 0;
    for (int key = 0; key < 1000; ++key) named += pattern_of(family()) == pattern ? 1 : 0;
    return named / 10;
  }
  [[nodiscard]] std::size_t remembered() const { return patterns_.size(); }

 private:
  std::seed_seq seed_{1};
  std::mt19937_64 random_{seed_};
  Patterns patterns_{{}};
};

TEST_F(PatternsTest, SomePartsAreVariableOnSight) {
  for (const auto& [key, pattern] :
       {std::pair{"user:123:cart", "user:*:cart"},
        {"api:v2:item42", "api:v2:item*"},
        {"{user:17}:cart", "{user:*}:cart"},
        {"visits:2026-03-01", "visits:*"},
        {"limit:10.0.0.7:login", "limit:*:login"},
        {"blob:ab123456", "blob:*"},
        {"job:123e4567-e89b-12d3-a456-426614174000:state", "job:*:state"},
        {"reset:jane.doe@example.com", "reset:*"},
        {"page:https://example.com/item/17?tab=2", "page:https://example.com/item/*?tab=*"},
        {"商品:17", "商品:*"},
        {"config:flags", "config:flags"},
        {"", ""}}) {
    EXPECT_EQ(pattern_of(key), pattern);
  }
}

TEST_F(PatternsTest, FamiliesAreLearntSideBySide) {
  const std::vector<std::pair<std::string, Family>> families{
      {"friends:*", [&] { return "friends:" + number(); }},
      {"*", [&] { return word(); }},
      {"user:*:cart", [&] { return "user:" + word() + ":cart"; }},
      {"login:*", [&] { return "login:" + word() + "." + word(); }},
      {"blob:*", [&] { return "blob:" + hex(8); }},
      {"session:*", [&] { return "session:" + hex(32); }},
      {"{*}:inbox", [&] { return "{" + word() + "}:inbox"; }},
      {"page:/wiki/*", [&] { return "page:/wiki/" + word() + "-" + word(); }},
      {"row:*", [&] { return "row:" + binary(); }},
      {"*", [&] { return binary(); }},
      {"config:flags", [] { return "config:flags"; }}};
  for (int round = 0; round < 1000; ++round)
    for (const auto& [pattern, family] : families) learn(family, 1);
  for (const auto& [pattern, family] : families)
    EXPECT_GE(percent_named(pattern, family), 97) << pattern << ", not " << pattern_of(family());
}

TEST_F(PatternsTest, TwoHundredNamespacesKeepTheirNamesFromTheStart) {
  std::vector<std::string> spaces;
  while (spaces.size() < 200) spaces.push_back(word());
  for (int round = 0; round < 100; ++round) {
    for (const std::string& space : spaces) {
      learn([&] { return space + ":" + number(); }, 1);
      ASSERT_EQ(pattern_of(space + ":7"), space + ":*");
    }
  }
  EXPECT_EQ(pattern_of("config:flags"), "config:flags");
}

TEST_F(PatternsTest, ThousandsOfFirstWordsAreNoNamespaces) {
  learn([&] { return word() + ":cart"; });
  EXPECT_EQ(pattern_of("alice:cart"), "*:cart");
}

TEST_F(PatternsTest, AHotKeyStaysInItsFamily) {
  learn([&] { return "user:" + word(); });
  learn([] { return "user:alice"; });
  EXPECT_EQ(pattern_of("user:alice"), "user:*");
}

TEST_F(PatternsTest, ASecretSharedByManyKeysIsNeverLearnt) {
  for (const std::string secret : {"jane.doe@example.com", "xKqZvRtPwLmNbHcJdGfYsQwE"}) {
    learn([&] { return fmt::format("of:{}:{}", secret, number()); });
    EXPECT_EQ(pattern_of("of:" + secret + ":1"), "of:*:*");
    EXPECT_EQ(pattern_of("of:" + secret + ":\x01"), "of:*:*");
  }
}

TEST_F(PatternsTest, MemoryAndLengthAreBounded) {
  for (int round = 0; round < 200; ++round) {
    learn([&] { return word() + "/" + word() + drawn(":/|#", 3) + word(); }, 100);
    ASSERT_LT(remembered(), 3600U);
  }
  EXPECT_LE(pattern_of(drawn(":/|#", 5000)).size(), 100U);
}

TEST(PatternRules, TheFirstMatchWins) {
  Patterns patterns({"user:*:cart", "user:*"});
  EXPECT_EQ(patterns.pattern_of(make_key_name("user:a/b:cart")), "user:*:cart");
  EXPECT_EQ(patterns.pattern_of(make_key_name("user:1:name")), "user:*");
  EXPECT_EQ(patterns.pattern_of(make_key_name("item:1:name")), "item:*:name");
}

TEST(HashSlot, FollowsTheClusterSpecification) {
  const auto slot = [](std::string_view key) { return hash_slot(key, key.size()); };
  EXPECT_EQ(slot("123456789"), 0x31c3);
  EXPECT_EQ(slot(""), 0);
  EXPECT_EQ(slot("a{foo}{bar}"), 12182);
  EXPECT_EQ(slot("a{{bar}}"), slot("{bar"));
  EXPECT_NE(slot("a{}{foo}"), slot("foo"));
  EXPECT_EQ(hash_slot("{foo}:cut", 9000), 12182);
  EXPECT_EQ(hash_slot("{foo:cut", 9000), std::nullopt);
}

}  // namespace
}  // namespace hotkeyd
