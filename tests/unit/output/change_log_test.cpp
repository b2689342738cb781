#include "output/log/change_log.hpp"

#include <gmock/gmock.h>

#include "fixtures.hpp"

namespace hotkeyd {
namespace {

using namespace fixtures;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class ChangeLogTest : public testing::Test {
 protected:
  void change(const KeyView& key, Heat from, Heat to, double qps) {
    log_.write({"6379", from, to, now_, qps, key});
  }

  void hold(Snapshot snapshot, int seconds) {
    for (int tick = 0; tick < seconds * 2; ++tick) {
      snapshot.taken = now_ += std::chrono::milliseconds(500);
      log_.watch_coverage(snapshot);
    }
  }

  void hold_unparsed(double share, int seconds) {
    Snapshot snapshot = snapshot_of({});
    snapshot.servers[0].coverage = {.parsed_bytes = 1 - share, .unparsed_bytes = share};
    hold(snapshot, seconds);
  }

  std::vector<std::string> lines_;  // those above the debug level
  WallTime now_ = kNoon;
  ChangeLog log_{Naming::masked, [this](log::Level level, std::string_view line) {
                   if (level != log::Level::debug) lines_.emplace_back(line);
                 }};
};

TEST_F(ChangeLogTest, TellsTheStoryOfASpell) {
  KeyView key = key_at("k", 600);
  key.clients = {{"10.0.0.7", 5400}};
  change(key, Heat::normal, Heat::rising, 5800);
  key.advice = "Cache it locally.";
  change(key, Heat::rising, Heat::hot, 6100);
  key.verdict.peak_qps = 8200;
  change(key, Heat::hot, Heat::normal, 12);
  EXPECT_THAT(
      lines_,
      ElementsAre(
          "server 6379: key \"k\" is rising at 5.8k/s; reasons: rate; top client: 10.0.0.7 (90%)",
          "server 6379: key \"k\" is hot at 6.1k/s; reasons: rate; top client: 10.0.0.7 (90%); "
          "advice: Cache it locally.",
          "server 6379: key \"k\" cooled, now at 12/s; peak: 8.2k/s"));
}

TEST_F(ChangeLogTest, GivesTheBytesOfAKeyThatIsHotByThem) {
  KeyView key = key_at("k", 5);
  key.verdict = {.reasons = {Reason::bandwidth}, .bytes_per_second = 50e6};
  change(key, Heat::rising, Heat::hot, 50);
  EXPECT_THAT(lines_, ElementsAre(testing::EndsWith("50/s; reasons: bandwidth; traffic: 50 MB/s")));
}

TEST_F(ChangeLogTest, AFalseStartEndsQuietly) {
  change(key_at("k", 5), Heat::rising, Heat::normal, 5);
  EXPECT_THAT(lines_, IsEmpty());
}

TEST_F(ChangeLogTest, NamesAreEscapedAndMasked) {
  change(key_at("a\nb:" + std::string(kToken), 5), Heat::rising, Heat::hot, 5);
  ASSERT_THAT(lines_, ElementsAre(HasSubstr("a\\x0ab:")));
  EXPECT_THAT(lines_[0], Not(HasSubstr(std::string(kToken))));
}

TEST_F(ChangeLogTest, BlindnessThatHoversIsLoggedOnce) {
  for (int round = 0; round < 3; ++round) {
    hold_unparsed(0.012, 5);
    hold_unparsed(0.008, 30);
    hold_unparsed(0, 5);
  }
  EXPECT_THAT(lines_, ElementsAre(HasSubstr("server 6379: 1.2% of the traffic was unparsed")));
  hold_unparsed(0, 30);
  ASSERT_THAT(lines_, SizeIs(2));
  EXPECT_THAT(lines_[1], HasSubstr("in full view again"));
}

TEST_F(ChangeLogTest, OnlyALongSilenceIsLogged) {
  hold(idle_snapshot(), 59);
  EXPECT_THAT(lines_, IsEmpty());
  hold(idle_snapshot(), 600);
  EXPECT_THAT(lines_, ElementsAre(HasSubstr("No traffic was seen")));
}

}  // namespace
}  // namespace hotkeyd
