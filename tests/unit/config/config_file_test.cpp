#include "config/config_file.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "reading.hpp"

namespace hotkeyd {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class ConfigFile : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path()); }

  static std::string path() { return testing::TempDir() + std::to_string(getpid()) + ".conf"; }

  static Words with_file(const std::string& text, Words words = {}) {
    std::ofstream(path(), std::ios::binary) << text;
    words.push_back("--config=" + path());
    return words;
  }
};

TEST_F(ConfigFile, UntidyFilesReadLikeACleanOne) {
  for (const char* text :
       {"top = 5\nreveal-keys = true\n", "top=5\r\nreveal-keys=yes\r\n",
        "\xef\xbb\xbftop = 5\nreveal-keys = on", "top\u00a0=\u00a05\u00a0\nreveal-keys = on",
        "TOP = 5\nReveal_Keys = TRUE\n",
        "# one\n\n; two\n\ttop\t= 5 # three\n  reveal-keys = 1  \n",
        "top = \"5\" # \"six\"\nreveal-keys = 'true'\n"}) {
    const Settings settings = settings_of(with_file(text));
    EXPECT_EQ(settings.top, 5U) << text;
    EXPECT_TRUE(settings.reveal_keys) << text;
  }
}

TEST_F(ConfigFile, KeepsAHashInsideQuotes) {
  with_file("listen = \"a#b\" # c\n");
  EXPECT_EQ(config::read_config_file(path()).at(0).value, "a#b");
}

TEST_F(ConfigFile, PatternRulesAddUpUnlessTheCommandLineHasItsOwn) {
  const std::string text = "pattern = a, b:*\npattern = '#:*'\n";
  EXPECT_THAT(settings_of(with_file(text)).pattern_rules, ElementsAre("a, b:*", "#:*"));
  EXPECT_THAT(settings_of(with_file(text, {"--pattern=c*"})).pattern_rules, ElementsAre("c*"));
}

TEST_F(ConfigFile, TheCommandLineWins) {
  const std::string text = "pid = 1\npid = 2\ntop = 5\nweb = true\nexact = true\n";
  EXPECT_THAT(settings_of(with_file(text)).pids, ElementsAre(1, 2));
  const Settings settings =
      settings_of(with_file(text, {"--pid=3", "--top=6", "--web=false", "--sample-every=4"}));
  EXPECT_THAT(settings.pids, ElementsAre(3));
  EXPECT_EQ(settings.top, 6U);
  EXPECT_FALSE(settings.web || settings.exact);
  EXPECT_FALSE(settings_of(with_file("sample-every = 4", {"--exact"})).sample_every);
}

TEST_F(ConfigFile, MistakesNameTheFileAndLine) {
  for (const auto& [line, message] :
       {std::pair{"windw = 5s", "unknown key 'windw'; did you mean 'window'?"},
        {"config = other", "unknown key"},
        {"[main]", "the file has no sections"},
        {"exact", "no ="},
        {"window =", "window cannot be ''"},
        {"exact = maybe", "exact cannot be 'maybe'"},
        {"window = \"5s", "the value"},
        {"top = 6", "top is given twice"},
        {"json = true", "json needs --duration"},
        {"# note\rexact = true", "a carriage return"}}) {
    EXPECT_THAT(refusal_of(with_file("top = 5\n\n"s + line)), HasSubstr(path() + ":3: " + message));
  }
}

TEST_F(ConfigFile, MustBeReadableText) {
  EXPECT_THAT(refusal_of({"--config", path()}), HasSubstr("No such file"));
  EXPECT_THAT(refusal_of({"--config", testing::TempDir()}), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal_of(with_file("\xff\xfet\0o\0p\0"s)), HasSubstr("not UTF-8"));
  EXPECT_THAT(refusal_of(with_file(std::string(2 << 20, '#'))), HasSubstr("1 MiB"));
}

}  // namespace
}  // namespace hotkeyd
