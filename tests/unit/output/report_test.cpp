#include <gmock/gmock.h>

#include "base/units.hpp"
#include "detect/coverage.hpp"
#include "fixtures.hpp"
#include "output/report/json_report.hpp"
#include "output/report/table_report.hpp"

namespace hotkeyd {
namespace {

using namespace fixtures;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

TEST(Units, RoundToThreeDigitsWithoutMakingClaims) {
  EXPECT_EQ(format_count(0), "0");
  EXPECT_EQ(format_count(0.1), "0.1");
  EXPECT_EQ(format_count(999.4), "999");
  EXPECT_EQ(format_count(999.6), "1k");
  EXPECT_EQ(format_count(12'345), "12.3k");
  EXPECT_EQ(format_bytes(4.2e6), "4.2 MB");
  EXPECT_EQ(format_percent(0.0001), "<0.1%");
  EXPECT_EQ(format_percent(0.025), "2.5%");
  EXPECT_EQ(format_percent(0.996), "99.6%");
  EXPECT_EQ(format_percent(0.9999), ">99.9%");
  EXPECT_EQ(format_percent(1), "100%");
}

ServerView covering(double commands, const Coverage& coverage) {
  ServerView server;
  server.commands = commands;
  server.coverage = coverage;
  judge_coverage(server);
  return server;
}

TEST(Blindness, NamesEachCauseWithItsShare) {
  const ServerView server = covering(
      750,
      {.parsed_bytes = 400, .lost_samples = 250, .unparsed_bytes = 100, .encrypted_bytes = 500});
  EXPECT_THAT(server.coverage_warnings, ElementsAre(StartsWith("50% of the traffic was encrypted"),
                                                    StartsWith("10% of the traffic was unparsed"),
                                                    StartsWith("10% of the traffic was lost")));
  EXPECT_DOUBLE_EQ(server.coverage.unseen_share, 0.7);
}

TEST(Blindness, SmallCausesMatterOnlyTogether) {
  EXPECT_THAT(covering(1000, {.parsed_bytes = 1000, .unparsed_bytes = 6}).coverage_warnings,
              IsEmpty());
  EXPECT_THAT(covering(1000, {.parsed_bytes = 1000, .lost_samples = 6, .unparsed_bytes = 6})
                  .coverage_warnings,
              SizeIs(2));
}

TEST(Reports, MatchTheGoldenFiles) {
  expect_golden(json_report(incident(), Naming::real), "report.json");
  expect_golden(table_report(incident(), Naming::real), "report.txt");
}

TEST(Reports, MaskTokensOnlyOnRequest) {
  for (const auto report : {json_report, table_report}) {
    EXPECT_THAT(lines_with(report(secret_snapshot(), Naming::masked), kToken), IsEmpty());
    EXPECT_THAT(lines_with(report(secret_snapshot(), Naming::real), kToken), Not(IsEmpty()));
  }
}

TEST(Reports, HostileNamesCannotControlTheTerminal) {
  for (const auto report : {json_report, table_report}) {
    const std::string text = report(hostile_snapshot(), Naming::real);
    EXPECT_EQ(text.find_first_of(std::string("\x1b\x9b\xfe\xff\0", 5)), std::string::npos);
  }
}

TEST(Reports, SayWhenTheyCouldNotSee) {
  Snapshot encrypted = idle_snapshot();
  encrypted.servers[0].coverage.encrypted_bytes = 5000;
  encrypted = judged(encrypted);
  for (const auto report : {json_report, table_report}) {
    EXPECT_THAT(report(encrypted, Naming::real), HasSubstr("100% of the traffic was encrypted"));
    EXPECT_THAT(report(idle_snapshot(), Naming::real), HasSubstr("No traffic was seen"));
  }
  for (const Snapshot& blind : {encrypted, idle_snapshot(), Snapshot{}}) {
    EXPECT_THAT(table_report(blind, Naming::real), Not(HasSubstr("No hot keys")));
  }
  EXPECT_THAT(table_report(snapshot_of({key_at("k", 5)}), Naming::real), HasSubstr("No hot keys"));
}

TEST(JsonReport, ARisingKeyIsNotHotAndHasNoReasons) {
  const std::string text =
      json_report(snapshot_of({key_at("k", 900, State::rising)}), Naming::real);
  EXPECT_THAT(text, HasSubstr(R"("state": "rising")"));
  EXPECT_THAT(text, HasSubstr(R"("hot": false)"));
  EXPECT_THAT(text, HasSubstr(R"("reasons": [])"));
  EXPECT_THAT(text, HasSubstr(R"("onset": "2026-03-01T11:59:52.250Z")"));
}

TEST(TableReport, KeepsTheOrderOfTheFindings) {
  Snapshot snapshot = snapshot_of({key_at("a", 9000, State::hot), key_at("b", 2000, State::hot)});
  std::ranges::reverse(snapshot.servers[0].findings);
  EXPECT_THAT(lines_with(table_report(snapshot, Naming::real), "HOT "),
              ElementsAre("HOT  b", "HOT  a"));
}

TEST(TableReport, FitsAHundredColumnsButNeverCutsAName) {
  Snapshot snapshot = incident();
  snapshot.servers[0].coverage.unparsed_bytes = 1e6;
  for (const std::string& line : lines_with(table_report(judged(snapshot), Naming::real), "")) {
    EXPECT_LE(line.size(), 100) << line;
  }
  const std::string name = "a b " + std::string(200, 'k');
  EXPECT_THAT(table_report(snapshot_of({key_at(name, 5)}), Naming::real), HasSubstr(name + "\n"));
}

}  // namespace
}  // namespace hotkeyd
