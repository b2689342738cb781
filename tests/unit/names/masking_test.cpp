#include "names/masking.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

namespace hotkeyd {
namespace {

using testing::ElementsAre;
using testing::MatchesRegex;

std::string masked(const std::string& name) { return display_text(name, Naming::masked); }

std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t size) {
  std::string text(size, ' ');
  for (char& byte : text) byte = alphabet[random() % alphabet.size()];
  return text;
}

TEST(Masking, LeavesOrdinaryNames) {
  for (const char* name : {"",
                           "product:12345",
                           "user_profile_settings_cache",
                           "OrderHistoryByCustomerIdV2",
                           "stats:2026-03-14T09:26:53.589Z",
                           "daily_report_2026-03-14_09-26-53",
                           "page:/api/v2/products/12345/reviews?page=2",
                           "https://example.com/blog/2026/03/hot-keys",
                           "user6284781860667377211",
                           "key:00000000000000001234",
                           "FEATURE_FLAGS_PRODUCTION_EU_WEST_1",
                           "recommendationsforcustomers",
                           "com.example.billing.InvoiceServiceImpl::findByAccountId",
                           "rate_limit:192.168.100.200",
                           "npm:lodash@4.17.21",
                           "@handle",
                           "getUserByIdAndOrgIdV2",
                           "/shop/iPhone-15-Pro-Max-256GB",
                           "cart_items_a1b2c3d4",
                           "leaderboard-season12-europe-top100",
                           "celery-task-meta-pending",
                           "商品:详情:12345"}) {
    EXPECT_EQ(masked(name), name);
  }
}

TEST(Masking, FindsExactlyTheSecret) {
  struct Case {
    std::string before, secret, after;
  };
  for (const auto& [before, secret, after] :
       std::vector<Case>{{"session:", "9f86d081884c7d659a2feaa0c55ad015", ":cart"},
                         {"session_", "Zx8Kq2Lm9Vb4Nc7Rt1Yw5Hs3", "_profile"},
                         {"/api/v1/tokens/", "k3j9x0q7z2m5w8v1b4n6", "/refresh"},
                         {"sess:", "q7+Zk/9XwP2mVb8RtY4nLc0J", "=="},
                         {"celery-task-meta-", "123e4567-e89b-12d3-a456-426614174000", "-result"},
                         {"", "00000000-0000-0000-0000-00000000000A", ""},
                         {"jwt:", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl", ":user"},
                         {"login:", "jo.smith+tag@mail.example.co.uk", ":tries"},
                         {"/reset?to=", "jo%40example.com", "&step=2"},
                         {"", "a@b.co", ""},
                         {"user:", "jörg@müller.de", ""}}) {
    std::string name = before;
    name.append(secret).append(after);
    EXPECT_THAT(masked_spans(name), ElementsAre(Span{before.size(), before.size() + secret.size()}))
        << masked(name);
  }
}

TEST(Masking, ShowsAShortHeadAndAFixedDigest) {
  const std::string name = "session:9f86d081884c7d659a2feaa0c55ad015";
  EXPECT_EQ(masked(name), R"(session:9f86\~5c9057073e49)");
  EXPECT_EQ(display_text(name, Naming::real), name);
  EXPECT_NE(masked(masked(name)), masked(name));
}

TEST(Masking, MasksEverySecretAndEscapesTheRest) {
  EXPECT_THAT(masked("a@b.co\n9f86d081884c7d659a2feaa0"),
              MatchesRegex(R"(a\\~[0-9a-f]{12}\\x0a9f86\\~[0-9a-f]{12})"));
}

TEST(Masking, CatchesNearlyAllGeneratedTokens) {
  const std::string base36 = "0123456789abcdefghijklmnopqrstuvwxyz";
  const std::string base62 = base36 + "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::mt19937 random(1);
  for (const auto& alphabet :
       {base36.substr(0, 16), base36, base62, base62 + "+/", base62 + "-_"}) {
    for (const auto& [size, allowed] : {std::pair{20, 10}, {32, 1}}) {
      int missed = 0;
      for (int trial = 0; trial < 10000; ++trial) {
        missed += masked_spans("session:" + random_text(random, alphabet, size)).empty() ? 1 : 0;
      }
      EXPECT_LE(missed, allowed) << size << " of " << alphabet;
    }
  }
}

TEST(Masking, KeepsNamesDistinct) {
  std::set<std::string> texts;
  for (int number = 0; number < 10000; ++number) {
    texts.insert(masked("customer" + std::to_string(number) + "@example.com"));
  }
  EXPECT_EQ(texts.size(), 10000U);
}

TEST(Masking, GivesOrderedSpansForAnyBytes) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    const auto name = random_text(random, "eyJeyJabcdefQZX0123456789-_/%40.@\xff", random() % 257);
    std::size_t done = 0;
    for (const Span& span : masked_spans(name, trial % 2 == 0 ? Extent::whole : Extent::cut)) {
      ASSERT_TRUE(done <= span.begin && span.begin < span.end && span.end <= name.size()) << name;
      done = span.end;
    }
  }
}

}  // namespace
}  // namespace hotkeyd
