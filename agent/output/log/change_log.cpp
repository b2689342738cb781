#include "output/log/change_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/units.hpp"
#include "output/report/words.hpp"

namespace hotkeyd {
namespace {

// How long a state must last to be logged. Idle spells are ordinary, so they wait longest.
constexpr std::chrono::seconds kBlindAfter{1};
constexpr std::chrono::seconds kClearAfter{10};
constexpr std::chrono::seconds kSilentAfter{60};

constexpr std::chrono::seconds kStatusAfter{1};

std::string causes_text(const Spell& spell) {
  std::string text;
  if (!spell.reasons.empty()) text += "; reasons: " + reasons_text(spell.reasons);
  // The line has given the rate of requests already.
  for (const MeasureRow& row : kMeasures)
    if (row.measure != kRequests && spell.rates[row.measure] > 0 &&
        std::ranges::count(spell.reasons, row.measure, measure_of) != 0)
      text += fmt::format("; {}: {}", row.name, row.text(spell.rates[row.measure]));
  if (spell.stall_seconds > 0) text += "; stall: " + format_seconds(spell.stall_seconds);
  if (!spell.clients().empty())
    text += "; top client: " + parts_text(spell.clients(), spell.count(), 1, Naming::real);
  if (!spell.advice.empty()) text += "; advice: " + spell.advice;
  return text;
}

bool is_untroubled(Status status) { return status == Status::calm || status == Status::idle; }

}  // namespace

template <typename Value>
bool ChangeLog::Settling<Value>::settles(Value value, WallTime now, std::chrono::seconds hold) {
  if (std::exchange(latest, value) != value) since = now;
  return now - since >= hold && std::exchange(logged, value) != value;
}

ChangeLog::ChangeLog(Naming naming, Sink sink) : naming_(naming), sink_(std::move(sink)) {}

void ChangeLog::write(const Change& change) {
  const Spell& spell = *change.spell;
  const auto say = [&](log::Level level, std::string_view news) {
    // Its family's lines speak for it.
    const bool covered = spell.family && !spell.was_finding;
    sink_(covered ? log::Level::debug : level,
          fmt::format("server {}: {} {}", change.server, subject_text(spell, naming_), news));
  };
  // A subject that only the CPU sampler has seen has no rate of requests.
  const bool has_rate = spell.peaks[kRequests] > 0 || change.qps > 0 || !spell.is_costly();
  const std::string at_rate = has_rate ? fmt::format(" at {}/s", format_count(change.qps)) : "";

  if (spell.state == State::hot) {
    say(log::Level::warning, fmt::format("is hot{}{}", at_rate, causes_text(spell)));
  } else if (spell.state == State::rising) {
    say(log::Level::info, fmt::format("is rising{}{}", at_rate, causes_text(spell)));
  } else if (spell.end) {
    say(log::Level::info,
        fmt::format("{}{}; peak: {}", ending_text(spell.state),
                    spell.state == State::unwatched || !has_rate ? "" : ", now" + at_rate,
                    spell.is_costly()
                        ? figures_text({.rates = spell.peaks, .stall_seconds = spell.stall_seconds})
                        : kMeasures[kRequests].text(spell.peaks[kRequests])));
  } else {
    say(log::Level::debug, "is back to normal" + at_rate);
  }
}

void ChangeLog::watch(const Snapshot& snapshot) {
  // Rebuilt each time, so that servers which have gone are forgotten.
  std::map<std::string, Watch> watches;
  for (const ServerView& server : snapshot.servers) {
    Watch& watch = watches[server.server] = watches_[server.server];
    follow_status(watch, server, snapshot.taken);
    if (server.up) follow_coverage(watch, server, snapshot.taken);
  }
  watches_ = std::move(watches);
}

void ChangeLog::follow_status(Watch& watch, const ServerView& server, WallTime now) {
  // A quiet server goes back and forth between calm and idle, which is no news.
  const Status status = is_untroubled(server.status) ? Status::calm : server.status;
  const bool urgent = status <= Status::stalled;
  if (watch.status.settles(status, now, urgent ? std::chrono::seconds(0) : kStatusAfter))
    sink_(status == Status::stalled ? log::Level::warning : log::Level::info,
          fmt::format("server {}: status: {}", server.server, name_of(server.status)));
}

void ChangeLog::follow_coverage(Watch& watch, const ServerView& server, WallTime now) {
  // A share that hovers at the limit must not write a line each time it crosses.
  const double limit = watch.sight.logged == Sight::blind ? kMaterialShare / 2 : kMaterialShare;
  Sight sight = server.coverage.unseen_share >= limit ? Sight::blind : Sight::clear;
  if (server.saw_no_traffic()) sight = Sight::silent;

  std::chrono::seconds hold = kClearAfter;
  if (sight == Sight::blind) hold = kBlindAfter;
  if (sight == Sight::silent) hold = kSilentAfter;
  if (!watch.sight.settles(sight, now, hold)) return;

  const std::string news = sight == Sight::clear
                               ? "Its traffic is in full view again."
                               : fmt::format("{}", fmt::join(server.coverage_warnings, " "));
  sink_(sight == Sight::blind ? log::Level::warning : log::Level::info,
        fmt::format("server {}: {}", server.server, news));
}

}  // namespace hotkeyd
