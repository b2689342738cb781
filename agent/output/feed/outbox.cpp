#include "output/feed/outbox.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "output/feed/names.hpp"

namespace hotkeyd::feed {
namespace {

constexpr std::size_t kMostQueued = 4096;
constexpr std::chrono::seconds kStaleAfter{2};

bool is_own(const Spell& spell) { return std::ranges::count(kOwnKeys, spell.name.head) != 0; }

}  // namespace

void Outbox::announce(std::string_view kind, WallTime now, Sighting sighting) {
  if (news_.size() == kMostQueued) news_.pop_front();
  news_.push_back({kind, now, std::move(sighting)});
}

void Outbox::heat(Sighting sighting, WallTime now) {
  HotSubject& subject = hot_[subject_of(*sighting.spell)];
  if (subject.servers.empty()) subject.spell = ++spells_;
  if (subject.servers.insert_or_assign(sighting.server, sighting).second)
    announce("hot", now, std::move(sighting));
}

void Outbox::take(const Change& change) {
  const Spell& spell = *change.spell;
  if (is_own(spell)) return;
  Sighting sighting{change.server, change.status, change.spell, change.rank};
  if (spell.state == State::hot) {
    heat(std::move(sighting), change.at);
    return;
  }
  if (const auto found = hot_.find(subject_of(spell)); found != hot_.end()) {
    found->second.servers.erase(change.server);
    if (found->second.servers.empty()) hot_.erase(found);
  }
  announce(name_of(spell.state == State::normal ? State::cooled : spell.state), change.at,
           std::move(sighting));
}

void Outbox::refresh(const Snapshot& snapshot) {
  std::set<std::pair<Subject, std::string>> hot;
  for (const ServerView& server : snapshot.servers) {
    for (const SpellPtr& spell : server.spells) {
      if (spell->end || is_own(*spell)) continue;
      hot.emplace(subject_of(*spell), server.server);
      heat({server.server, server.status, spell, rank_of(*spell, server.findings)}, snapshot.taken);
    }
  }
  // What is left was under a label that its server no longer has.
  for (auto& entry : hot_) {
    std::erase_if(entry.second.servers, [&](const auto& server) {
      const bool gone = !hot.contains({entry.first, server.first});
      if (gone) announce(name_of(State::unwatched), snapshot.taken, server.second);
      return gone;
    });
  }
  std::erase_if(hot_, [](const auto& entry) { return entry.second.servers.empty(); });
}

Update Outbox::collect(WallTime now, bool repeat) {
  Update update;
  for (Event& event : std::exchange(news_, {}))
    if (now - event.time < kStaleAfter) update.events.push_back(std::move(event));
  for (const auto& [subject, hot] : hot_) {
    for (const auto& [server, sighting] : hot.servers) {
      if (repeat) update.events.push_back({"still_hot", now, sighting});
      if (!sighting.is_whole_key()) continue;
      Claim& claim = update.claims[sighting.spell->name.head];
      claim = {hot.spell, std::max(claim.score, sighting.spell->score)};
    }
  }
  return update;
}

}  // namespace hotkeyd::feed
