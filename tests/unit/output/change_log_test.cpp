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
  void change(Spell spell, State from, State to, double qps) {
    spell.state = to;
    if (to > State::hot) spell.end = now_;
    log_.write({.server = "6379",
                .at = now_,
                .from = from,
                .spell = std::make_shared<const Spell>(spell),
                .qps = qps});
  }

  void hold(Snapshot snapshot, int seconds) {
    for (int tick = 0; tick < seconds * 2; ++tick) {
      snapshot.taken = now_ += std::chrono::milliseconds(500);
      log_.watch(snapshot);
    }
  }

  void hold_unparsed(double share, int seconds) {
    Snapshot snapshot = snapshot_of({});
    snapshot.servers[0].coverage = {.parsed_bytes = 1 - share, .unparsed_bytes = share};
    hold(judged(snapshot), seconds);
  }

  std::vector<std::string> lines_;  // those above the debug level, other than of the status
  WallTime now_ = kNoon;
  ChangeLog log_{Naming::masked, [this](log::Level level, std::string_view line) {
                   if (level != log::Level::debug && line.find("status: ") == std::string::npos)
                     lines_.emplace_back(line);
                 }};
};

TEST_F(ChangeLogTest, TellsTheStoryOfASpell) {
  Spell key = spell_of(key_at("k", 600));
  key.traffic.clients = {{"10.0.0.7", 5400}};
  change(key, State::normal, State::rising, 5800);
  key.advice = "Cache it locally.";
  change(key, State::rising, State::hot, 6100);
  key.peaks[kRequests] = 8200;
  change(key, State::hot, State::cooled, 12);
  EXPECT_THAT(
      lines_,
      ElementsAre(
          "server 6379: key \"k\" is rising at 5.8k/s; reasons: rate; top client: 10.0.0.7 (90%)",
          "server 6379: key \"k\" is hot at 6.1k/s; reasons: rate; top client: 10.0.0.7 (90%); "
          "advice: Cache it locally.",
          "server 6379: key \"k\" cooled, now at 12/s; peak: 8.2k/s"));
}

TEST_F(ChangeLogTest, GivesTheBytesOfAKeyThatIsHotByThem) {
  Spell key = spell_of(key_at("k", 5));
  key.reasons = {Reason::bandwidth};
  key.rates[kBytes] = 50e6;
  change(key, State::rising, State::hot, 50);
  EXPECT_THAT(lines_, ElementsAre(testing::EndsWith("50/s; reasons: bandwidth; traffic: 50 MB/s")));
}

TEST_F(ChangeLogTest, SaysHowASpellEndedAndLeavesAFamilysKeysToIt) {
  Spell key = spell_of(key_at("k", 650));
  change(key, State::hot, State::usual, 650);
  change(key, State::hot, State::unwatched, 0);
  key.family = make_key_name("k*");
  key.was_finding = false;
  change(key, State::rising, State::hot, 650);
  EXPECT_THAT(lines_, ElementsAre(HasSubstr("became the usual level, now at 650/s"),
                                  HasSubstr("\"k\" went unwatched; peak")));
}

TEST_F(ChangeLogTest, AFalseStartEndsQuietly) {
  change(spell_of(key_at("k", 5)), State::rising, State::normal, 5);
  EXPECT_THAT(lines_, IsEmpty());
}

TEST_F(ChangeLogTest, NamesAreEscapedAndMasked) {
  change(spell_of(key_at("a\nb:" + std::string(kToken), 5)), State::rising, State::hot, 5);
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
