#include "names/key_name.hpp"

#include <gmock/gmock.h>

#include <set>

namespace hotkeyd {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string real(const std::string& name) { return display(make_key_name(name), Naming::real); }

std::string unescape(const std::string& text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || text[++at] == '\\') {
      bytes += text[at];
    } else {
      bytes += static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16));
      at += 2;
    }
  }
  return bytes;
}

TEST(Escape, KeepsPrintableText) {
  for (const char* text : {"", "a b\"c'", "商品:1", "café", "ключ", "🔥", "❤️"}) {
    EXPECT_EQ(escape(text), text);
  }
}

TEST(Escape, SpellsOutControlsAndInvalidBytes) {
  EXPECT_EQ(escape("\0\n\x1b\x7f"s), R"(\x00\x0a\x1b\x7f)");
  EXPECT_EQ(escape("\xff"), R"(\xff)");
  EXPECT_EQ(escape(R"(\xff)"), R"(\\xff)");
  EXPECT_EQ(escape("\xc0\xaf"), R"(\xc0\xaf)");                  // overlong
  EXPECT_EQ(escape("\xed\xa0\x80"), R"(\xed\xa0\x80)");          // a surrogate
  EXPECT_EQ(escape("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)");  // beyond Unicode
  EXPECT_EQ(escape("\xe5\x95z"), R"(\xe5\x95z)");
}

TEST(Escape, SpellsOutInvisibleCharacters) {
  for (const std::string text : {"\u009b", "\u202e", "\u2066", "\u2028", "\u2029", "\u200b",
                                 "\ufeff", "\u00ad", "\u00a0", "\u3164", "\U000e0041"}) {
    EXPECT_EQ(escape(text).size(), 4 * text.size()) << escape(text);
  }
}

TEST(Escape, IsReversibleForEveryPairOfBytes) {
  for (int pair = 0; pair < 65536; ++pair) {
    const std::string bytes{static_cast<char>(pair >> 8), static_cast<char>(pair)};
    ASSERT_EQ(unescape(escape(bytes)), bytes);
  }
}

TEST(KeyId, IsXxh3SeededWithTheLength) {
  EXPECT_EQ(key_id("", 0), 0x2d06800538d394c2U);
  EXPECT_NE(key_id("a", 9000), key_id("a", 9001));
}

TEST(LongName, IsWholeUpToTheLimit) {
  EXPECT_EQ(real(std::string(256, 'k')), std::string(256, 'k'));
  EXPECT_THAT(real(std::string(257, 'k')), StartsWith(std::string(256, 'k') + "\\...[257 bytes, "));
}

TEST(LongName, DiffersByAnyCapturedByte) {
  std::set<std::string> texts;
  for (std::size_t at = 0; at < 8192; at += 64) {
    std::string name(8192, 'k');
    name[at + 63] = 'j';
    texts.insert(real(name));
  }
  EXPECT_EQ(texts.size(), 128U);
}

TEST(LongName, DropsACutCharacter) {
  std::string name;
  for (int count = 0; count < 100; ++count) name += "商";
  EXPECT_THAT(real(name), StartsWith(name.substr(0, 255) + "\\...[300 bytes"));
}

TEST(LongName, HidesASecretCutByTheLimit) {
  for (const std::string secret : {"Zx8Kq2Lm9Vb4Nc7Rt1Yw5Hs3", "alice.cooper@example.com"}) {
    const KeyName name = make_key_name(std::string(241, ':') + secret);
    EXPECT_THAT(display(name, Naming::real), HasSubstr(secret.substr(0, 15)));
    EXPECT_THAT(display(name, Naming::masked), Not(HasSubstr(secret.substr(0, 5))));
  }
}

TEST(LongName, CannotBeForged) {
  const std::string text = real(std::string(300, 'k'));
  const std::string suffix = text.substr(256);
  EXPECT_EQ(real(suffix), "\\" + suffix);
}

}  // namespace
}  // namespace hotkeyd
