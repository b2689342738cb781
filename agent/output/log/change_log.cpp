#include "output/log/change_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/units.hpp"
#include "output/report/blindness.hpp"
#include "output/report/figures.hpp"

namespace hotkeyd {
namespace {

// How long a state must last to be logged. Idle spells are ordinary, so they wait longest.
constexpr std::chrono::seconds kBlindAfter{1};
constexpr std::chrono::seconds kClearAfter{10};
constexpr std::chrono::seconds kSilentAfter{60};

std::string causes_text(const KeyView& key) {
  std::string text;
  if (!key.verdict.reasons.empty()) text += "; reasons: " + reasons_text(key.verdict);
  if (std::ranges::count(key.verdict.reasons, Reason::bandwidth) != 0) {
    text += fmt::format("; traffic: {}/s", format_bytes(key.verdict.bytes_per_second));
  }
  if (!key.clients.empty()) text += "; top client: " + top_client_text(key);
  if (!key.advice.empty()) text += "; advice: " + key.advice;
  return text;
}

}  // namespace

ChangeLog::ChangeLog(Naming naming, Sink sink) : naming_(naming), sink_(std::move(sink)) {}

void ChangeLog::write(const Change& change) {
  const KeyView& key = change.key;
  const auto line = [&](std::string_view state, std::string_view details) {
    return fmt::format("server {}: key \"{}\" {} at {}/s{}", change.server,
                       display(key.name, naming_), state, format_count(change.qps), details);
  };
  if (change.to == Heat::hot) {
    sink_(log::Level::warning, line("is hot", causes_text(key)));
  } else if (change.from == Heat::hot) {
    const double peak = key.verdict.peak_qps;
    sink_(log::Level::info,
          line("cooled, now", peak > 0 ? fmt::format("; peak: {}/s", format_count(peak)) : ""));
  } else if (change.to == Heat::rising) {
    sink_(log::Level::info, line("is rising", causes_text(key)));
  } else {
    sink_(log::Level::debug, line("is back to normal", ""));
  }
}

void ChangeLog::watch_coverage(const Snapshot& snapshot) {
  // Rebuilt each time, so that servers which have gone are forgotten.
  std::map<std::string, Watch> watches;
  for (const ServerView& server : snapshot.servers) {
    if (!server.up) continue;
    Watch& watch = watches[server.server] = watches_[server.server];
    follow(watch, server, snapshot.taken);
  }
  watches_ = std::move(watches);
}

void ChangeLog::follow(Watch& watch, const ServerView& server, WallTime now) {
  // A share that hovers at the limit must not write a line each time it crosses.
  const double limit = watch.logged == Sight::blind ? kMaterialShare / 2 : kMaterialShare;
  Sight sight = unseen_share(server) >= limit ? Sight::blind : Sight::clear;
  if (saw_no_traffic(server)) sight = Sight::silent;
  if (sight != watch.latest) {
    watch.latest = sight;
    watch.latest_since = now;
  }

  std::chrono::seconds hold = kClearAfter;
  if (sight == Sight::blind) hold = kBlindAfter;
  if (sight == Sight::silent) hold = kSilentAfter;
  if (sight == watch.logged || now - watch.latest_since < hold) return;

  watch.logged = sight;
  const std::string news = sight == Sight::clear
                               ? "Its traffic is in full view again."
                               : fmt::format("{}", fmt::join(blindness_warnings(server), " "));
  sink_(sight == Sight::blind ? log::Level::warning : log::Level::info,
        fmt::format("server {}: {}", server.server, news));
}

}  // namespace hotkeyd
