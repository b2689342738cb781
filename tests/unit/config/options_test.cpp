#include "reading.hpp"

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Options, DefaultsAreSafe) {
  const Settings settings = settings_of({});
  EXPECT_TRUE(settings.pids.empty());
  EXPECT_FALSE(settings.listen || settings.web || settings.reveal_keys || settings.exact);
  EXPECT_EQ(settings.top, 20U);
  EXPECT_EQ(settings.window, 10s);
}

TEST(Options, EachReachesItsSetting) {
  const Settings settings = settings_of(
      {"--duration=2m", "--json", "--web", "--top", "1000", "--window=1h", "--sample-every=65536",
       "--hook=syscall", "--reveal-keys", "--log-level=warning", "--hot-rate=1",
       "--hot-rate-alone=2", "--outlier-ratio=3.5", "--outlier-spread=4"});
  EXPECT_EQ(settings.duration, 2min);
  EXPECT_TRUE(settings.json && settings.web && settings.reveal_keys);
  EXPECT_EQ(settings.top, 1000U);
  EXPECT_EQ(settings.window, 1h);
  EXPECT_EQ(settings.sample_every, 65536U);
  EXPECT_EQ(settings.hook, Hook::syscall);
  EXPECT_EQ(settings.log_level, log::Level::warning);
  EXPECT_EQ(settings.thresholds.rate, 1);
  EXPECT_EQ(settings.thresholds.rate_alone, 2);
  EXPECT_EQ(settings.thresholds.outlier_ratio, 3.5);
  EXPECT_EQ(settings.thresholds.outlier_spread, 4);
}

TEST(Options, EachThresholdHasOne) {
  const Thresholds given =
      settings_of({"--busy-rate=7", "--miss-ratio=1", "--surge-ratio=8", "--dominant-share=0.25",
                   "--count-weight=0", "--rate-weight=2", "--miss-weight=3"})
          .thresholds;
  EXPECT_THAT(
      (std::vector{given.busy_rate, given.miss_ratio, given.surge_ratio, given.dominant_share,
                   given.count_weight, given.rate_weight, given.miss_weight}),
      ElementsAre(7, 1, 8, 0.25, 0, 2, 3));
}

TEST(Options, BandwidthHasUnits) {
  for (const auto& [given, bytes] : {std::pair{"2500", 2500.0},
                                     {"64B", 64},
                                     {"10MB", 1e7},
                                     {"1.5 kB/s", 1500},
                                     {"2MiB", 2'097'152},
                                     {"1gb", 1e9}}) {
    EXPECT_EQ(settings_of({"--hot-bandwidth", given}).thresholds.bandwidth, bytes) << given;
  }
}

TEST(Options, PatternRulesStayWholeAndInOrder) {
  EXPECT_THAT(settings_of({"--pattern", "a, b:*", "--pattern=[a,b]*[cd]", "--pattern", "a, b:*"})
                  .pattern_rules,
              ElementsAre("a, b:*", "[a,b]*[cd]"));
  Words words;
  for (int rule = 0; rule < 32; ++rule) words.push_back("--pattern=*" + std::to_string(rule));
  EXPECT_EQ(settings_of(words).pattern_rules.size(), 32U);
  words.emplace_back("--pattern=more");
  EXPECT_THAT(refusal_of(words), HasSubstr("more than 32 times"));
}

TEST(Options, PidsAddUpWithoutRepeats) {
  EXPECT_THAT(settings_of({"--pid", "7", "8", "--pid=9,7", "--exact", "--pid", "10 11"}).pids,
              ElementsAre(7, 8, 9, 10, 11));
}

TEST(Options, DurationsHaveUnits) {
  EXPECT_EQ(settings_of({"--duration=500ms"}).duration, 500ms);
  EXPECT_EQ(settings_of({"--duration=1.5s"}).duration, 1500ms);
  EXPECT_EQ(settings_of({"--duration=1d"}).duration, 24h);
}

TEST(Options, ListenLeavesLoopbackOnlyWhenTold) {
  for (const auto& [given, host] : {std::pair{"81", "127.0.0.1"},
                                    {"localhost:81", "127.0.0.1"},
                                    {"[::1]:81", "::1"},
                                    {"0.0.0.0:81", "0.0.0.0"}}) {
    const auto address = settings_of({"--listen", given}).listen.value_or(ListenAddress{});
    EXPECT_EQ(address.host, host);
    EXPECT_EQ(address.port, 81);
  }
}

TEST(Options, BadValuesAreNamed) {
  for (const auto& [name, values] : std::vector<std::pair<std::string, Words>>{
           {"--pid", {"0", "-1", "redis", "99999999999", "", "1\nx"}},
           {"--duration", {"10", "0s", "-1s", "nans", "infs", "1e99d", "s", "1m30s"}},
           {"--window", {"999ms", "61m"}},
           {"--top", {"0", "1001", "1.5", "0x10"}},
           {"--sample-every", {"0", "65537"}},
           {"--listen", {":81", "::1:81", "[::1]", "1.2.3.4", "1.2.3.4:0", "65536", "host:81"}},
           {"--hook", {"kprobe"}},
           {"--log-level", {"verbose"}},
           {"--hot-bandwidth", {"0", "MB", "-1MB", "10M", "10Mbit", "infMB", "nan"}},
           {"--miss-ratio", {"0", "15", "15%", "nan"}},
           {"--dominant-share", {"0", "1.01"}},
           {"--rate-weight", {"-1", "nan", "1e308"}},
           {"--pattern", {"", std::string(257, '*')}},
           {"--hot-rate", {"nan", "inf", "0", "-5", "1,000"}}}) {
    for (const std::string& value : values) {
      EXPECT_THAT(refusal_of({name, value}), StartsWith(name + " cannot be '")) << value;
    }
  }
}

TEST(Options, MistakesGetARemedy) {
  EXPECT_THAT(refusal_of({"--duraton", "1s"}), HasSubstr("did you mean --duration?"));
  EXPECT_THAT(refusal_of({"--reveal"}), HasSubstr("did you mean --reveal-keys?"));
  EXPECT_THAT(refusal_of({"--confg=x"}), HasSubstr("did you mean --config?"));
  EXPECT_THAT(refusal_of({"--frobnicate"}), HasSubstr("see hotkeyd --help"));
  EXPECT_THAT(refusal_of({"1234"}), HasSubstr("--pid 1234"));
  EXPECT_THAT(refusal_of({"--top"}), HasSubstr("--top needs a value"));
  EXPECT_THAT(refusal_of({"--pid", "--duration", "1s"}), HasSubstr("--pid needs a value"));
  EXPECT_THAT(refusal_of({"--top=1", "--top=2"}), HasSubstr("twice"));
  EXPECT_THAT(refusal_of({"--json"}), HasSubstr("needs --duration"));
  EXPECT_THAT(refusal_of({"--exact", "--sample-every=2"}), HasSubstr("conflicts"));
}

TEST(Options, HelpAndVersionPrintAndEndTheRun) {
  for (const auto& [option, text] :
       {std::pair{"--help", "--hot-rate-alone X"}, {"--version", "^hotkeyd [0-9]+[.][0-9]+"}}) {
    testing::internal::CaptureStdout();
    EXPECT_FALSE(try_reading({option}));
    EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::ContainsRegex(text));
  }
}

}  // namespace
}  // namespace hotkeyd
