#include "output/metrics/metrics.hpp"

#include <gmock/gmock.h>

#include <cstdio>

#include "fixtures.hpp"

namespace hotkeyd {
namespace {

using namespace fixtures;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

std::string scrape(Metrics& metrics, const Snapshot& snapshot, std::chrono::seconds at = 0s) {
  return metrics.scrape(snapshot, {"1.2.3", 4.5, 20'000'000}, SteadyTime(at));
}

std::string scrape(const Snapshot& snapshot, Naming naming = Naming::masked) {
  Metrics metrics(naming);
  return scrape(metrics, snapshot);
}

bool promtool_accepts(const std::string& text) {
  FILE* promtool = popen("promtool check metrics", "w");
  std::fwrite(text.data(), 1, text.size(), promtool);
  return pclose(promtool) == 0;
}

TEST(Metrics, MatchesTheGoldenScrape) {
  expect_golden(scrape(incident()), "scrape.txt");
  EXPECT_TRUE(promtool_accepts(scrape(incident())));
}

TEST(Metrics, HostileNamesStayDistinctAndValid) {
  for (const Naming naming : {Naming::real, Naming::masked}) {
    const std::string text = scrape(hostile_snapshot(), naming);
    EXPECT_THAT(lines_with(text, "redis_hotkey_qps{"), SizeIs(hostile_names().size()));
    EXPECT_THAT(text, Not(HasSubstr("\nredis_hotkey_hot{key=")));
    EXPECT_TRUE(promtool_accepts(text));
  }
}

TEST(Metrics, MasksTokensUnlessAskedNotTo) {
  EXPECT_THAT(lines_with(scrape(secret_snapshot()), kToken), IsEmpty());
  EXPECT_THAT(lines_with(scrape(secret_snapshot(), Naming::real), kToken), Not(IsEmpty()));
}

TEST(Metrics, AnIdleServerHasCountersAndNoUndefinedValue) {
  const std::string text = scrape(idle_snapshot());
  EXPECT_THAT(text,
              HasSubstr("redis_hotkey_commands_total{server=\"6379\",command=\"other\"} 0\n"));
  EXPECT_THAT(text, HasSubstr("hotkeyd_server_up{server=\"6379\"} 1\n"));
  EXPECT_THAT(text, Not(HasSubstr("Nan")));
}

TEST(Metrics, OnlyKeysThatStandOutOrCarryLoadHaveSeries) {
  KeyView noise = key_at("noise", 400);
  noise.qps_at_least = 99;
  KeyView large = key_at("large", 2);
  large.bytes_out = 1e7;
  const Snapshot snapshot = snapshot_of(
      {noise, key_at("busy", 100), key_at("quiet", 99), key_at("new", 50, State::rising), large});
  EXPECT_THAT(lines_with(scrape(snapshot), "redis_hotkey_qps{"),
              ElementsAre(HasSubstr("busy"), HasSubstr("new"), HasSubstr("large")));
  EXPECT_THAT(lines_with(scrape(snapshot), "redis_hotkey_hot{"), IsEmpty());
}

TEST(Metrics, SeriesGoWithTheirKey) {
  Metrics metrics(Naming::masked);
  EXPECT_THAT(scrape(metrics, incident()), HasSubstr("key="));
  EXPECT_THAT(scrape(metrics, snapshot_of({key_at("product:12345", 1)})), Not(HasSubstr("key=")));
}

TEST(Metrics, ANewHotKeyEverySecondIsCappedForTheHour) {
  Metrics metrics(Naming::masked);
  const auto scrape_at = [&](int second) {
    const KeyView key = key_at("k" + std::to_string(second), 2000, State::hot);
    return scrape(metrics, snapshot_of({key}), std::chrono::seconds(second));
  };
  std::size_t shown = 0;
  std::string text;
  for (int second = 0; second < 3600; ++second) {
    text = scrape_at(second);
    shown += text.find("redis_hotkey_hot{") != std::string::npos ? 1 : 0;
  }
  EXPECT_EQ(shown, 500);
  EXPECT_THAT(text, HasSubstr("hotkeyd_label_overflow_total{server=\"6379\"} 6200\n"));
  EXPECT_THAT(text, HasSubstr("redis_hotkey_hot_keys{server=\"6379\"} 1\n"));
  EXPECT_THAT(scrape_at(3600), HasSubstr("redis_hotkey_hot{"));
}

TEST(Metrics, BusyKeysLeaveRoomForHotOnesAndForOtherServers) {
  Snapshot crowd = snapshot_of({});
  for (int i = 0; i < 1000; ++i) crowd.servers[0].keys.push_back(key_at(std::to_string(i), 200));
  Metrics metrics(Naming::masked);
  EXPECT_THAT(lines_with(scrape(metrics, crowd), "redis_hotkey_qps{"), SizeIs(200));

  Snapshot later = incident();
  later.servers.push_back(later.servers[0]);
  later.servers[1].server = "6380";
  const std::string text = scrape(metrics, later, 1s);
  EXPECT_THAT(text, HasSubstr("{server=\"6379\",key=\"product:12345\",client=\"10.0.0.7\"}"));
  EXPECT_THAT(text, Not(HasSubstr("{server=\"6379\",key=\"config:flags\"}")));
  EXPECT_THAT(text, HasSubstr("{server=\"6380\",key=\"config:flags\"}"));
}

TEST(Metrics, ACandidateHasItsRateAndNothingElse) {
  Snapshot snapshot = snapshot_of({});
  snapshot.servers[0].candidates = {{make_key_name("spread"), 60}};
  EXPECT_THAT(lines_with(scrape(snapshot), "spread"),
              ElementsAre(HasSubstr(R"(redis_hotkey_qps{server="6379",key="spread"} 60)")));
}

TEST(Metrics, TheCapNeverHidesAnAlertingRate) {
  Metrics metrics(Naming::masked);
  const auto rates_with = [&](int number, double qps) {
    const KeyView key = key_at("k" + std::to_string(number), qps);
    Snapshot snapshot = snapshot_of({key});
    snapshot.servers[0].candidates = {{key.name, qps}};
    return lines_with(scrape(metrics, snapshot), "redis_hotkey_qps{");
  };
  for (int number = 0; number < 1000; ++number) rates_with(number, 200);
  for (int number = 1000; number < 1600; ++number) {
    ASSERT_THAT(rates_with(number, 1500),
                ElementsAre(HasSubstr("k" + std::to_string(number) + "\"} 1500")));
  }
  EXPECT_THAT(rates_with(1600, 1500), ElementsAre(HasSubstr(R"(key="\\capped"} 1500)")));
}

TEST(LabelBudget, AValueInUseStaysFreeAndAnUnusedOneIsForgotten) {
  LabelBudget budget;
  budget.admit("key", "steady", LabelBudget::Rank::busy);
  budget.admit("key", "gone", LabelBudget::Rank::busy);
  budget.advance(SteadyTime(50min));
  budget.admit("key", "steady", LabelBudget::Rank::busy);
  budget.advance(SteadyTime(100min));
  for (int i = 0; i < 200; ++i) {
    ASSERT_TRUE(budget.admit("key", std::to_string(i), LabelBudget::Rank::busy));
  }
  EXPECT_TRUE(budget.admit("key", "steady", LabelBudget::Rank::busy));
  EXPECT_FALSE(budget.admit("key", "gone", LabelBudget::Rank::busy));
}

}  // namespace
}  // namespace hotkeyd
