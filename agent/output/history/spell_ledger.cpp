#include "output/history/spell_ledger.hpp"

#include <algorithm>

namespace hotkeyd::history {
namespace {

constexpr std::size_t kMostWaiting = 4096;  // for a disk that takes no writes
constexpr std::size_t kMostClients = 5;
constexpr std::size_t kMostKeys = 20;

void end(SpellLedger::Entry& entry) {
  if (!entry.spell.is_going_on()) return;
  entry.unwritten = true;
  entry.spell.state = State::unwatched;
}

}  // namespace

std::size_t SpellLedger::take(const Snapshot& snapshot) {
  for (auto& [identity, entry] : entries_) entry.listed = false;
  for (const ServerView& server : snapshot.servers)
    for (const SpellPtr& spell : server.spells)
      if (spell->was_finding) take(server, *spell);

  std::size_t waiting = 0;
  std::erase_if(entries_, [&](auto& item) {
    const Entry& entry = item.second;
    return !entry.listed && !entry.spell.is_going_on() &&
           (!entry.unwritten || ++waiting > kMostWaiting);
  });
  for (auto& [identity, entry] : entries_)
    if (!entry.listed) end(entry);
  return waiting - std::min(waiting, kMostWaiting);
}

void SpellLedger::take(const ServerView& server, const Spell& spell) {
  const auto [place, added] = entries_.try_emplace({server.server, subject_of(spell), spell.onset});
  Entry& entry = place->second;
  entry.listed = true;
  if (!added && !entry.spell.is_going_on()) return;

  entry.unwritten |= spell.end.has_value();
  if (!spell.end || added) entry.pid = server.pid;  // after a restart, that is another process
  entry.spell = {.server = server.server,
                 .kind = spell.kind,
                 .name = spell.name,
                 .start = spell.onset,
                 .since_before = spell.since_before,
                 .last_seen = std::max(spell.last_sign, spell.onset),
                 .state = spell.state,
                 .peaks = spell.peaks,
                 .stall_seconds = spell.stall_seconds,
                 .reasons = spell.all_reasons,
                 .advice = spell.advice};
  for (const KeyName& key : spell.keys)
    if (spell.kind != Kind::key && entry.spell.keys.size() < kMostKeys)
      entry.spell.keys.push_back(key);
  for (const Part& client : spell.clients())
    if (entry.spell.clients.size() < kMostClients)
      entry.spell.clients.push_back({client.name, ratio(client.count, spell.count())});
}

void SpellLedger::end_all() {
  for (auto& [identity, entry] : entries_) end(entry);
}

}  // namespace hotkeyd::history
