#include "output/feed/outbox.hpp"

#include <algorithm>
#include <utility>

#include "output/feed/names.hpp"

namespace hotkeyd::feed {
namespace {

constexpr std::size_t kMostQueued = 4096;
constexpr std::chrono::seconds kStaleAfter{2};

bool is_own(const KeyName& key) { return std::ranges::count(kOwnKeys, key.head) != 0; }

using Place = std::pair<std::uint64_t, std::string>;  // a key's id and a server

std::map<Place, const KeyView*> hot_keys(const Snapshot& snapshot) {
  std::map<Place, const KeyView*> hot;
  for (const ServerView& server : snapshot.servers) {
    for (const KeyView& key : server.keys)
      if (key.verdict.heat == Heat::hot) hot[{key.name.id, server.server}] = &key;
    // In a --duration run, a key's row stays hot after its spell has ended.
    for (const Spell& spell : server.spells) {
      const Place place{spell.key.name.id, server.server};
      if (spell.end)
        hot.erase(place);
      else
        hot.emplace(place, &spell.key);
    }
  }
  return hot;
}

}  // namespace

void Outbox::announce(std::string_view kind, WallTime now, Sighting sighting) {
  if (news_.size() == kMostQueued) news_.pop_front();
  news_.push_back({kind, now, std::move(sighting)});
}

void Outbox::heat(Sighting sighting, WallTime now) {
  HotKey& key = hot_[sighting.key.id];
  if (key.servers.empty()) key.spell = ++spells_;
  if (key.servers.insert_or_assign(sighting.server, sighting).second)
    announce("hot", now, std::move(sighting));
}

void Outbox::take(const Change& change) {
  if (is_own(change.key.name)) return;
  Sighting sighting = sighting_of(change.server, change.key);
  if (change.to == Heat::hot) {
    heat(std::move(sighting), change.at);
    return;
  }
  if (const auto found = hot_.find(sighting.key.id); found != hot_.end()) {
    found->second.servers.erase(change.server);
    if (found->second.servers.empty()) hot_.erase(found);
  }
  announce(change.to == Heat::rising ? "rising" : "cooled", change.at, std::move(sighting));
}

void Outbox::refresh(const Snapshot& snapshot) {
  const auto hot = hot_keys(snapshot);
  for (const auto& [place, key] : hot)
    if (!is_own(key->name)) heat(sighting_of(place.second, *key), snapshot.taken);
  for (auto& entry : hot_) {
    std::erase_if(entry.second.servers, [&](const auto& server) {
      const bool gone = !hot.contains({entry.first, server.first});
      if (gone) announce("cooled", snapshot.taken, server.second);
      return gone;
    });
  }
  std::erase_if(hot_, [](const auto& entry) { return entry.second.servers.empty(); });
}

Update Outbox::collect(WallTime now, bool repeat) {
  Update update;
  for (Event& event : std::exchange(news_, {}))
    if (now - event.time < kStaleAfter) update.events.push_back(std::move(event));
  for (const auto& [id, key] : hot_) {
    for (const auto& [server, sighting] : key.servers) {
      if (repeat) update.events.push_back({"still_hot", now, sighting});
      if (!sighting.key.whole()) continue;
      Claim& claim = update.claims[sighting.key.head];
      claim = {key.spell, std::max(claim.score, sighting.verdict.score)};
    }
  }
  return update;
}

}  // namespace hotkeyd::feed
