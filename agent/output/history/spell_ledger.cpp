#include "output/history/spell_ledger.hpp"

#include <algorithm>

#include "output/report/figures.hpp"

namespace hotkeyd::history {
namespace {

constexpr std::size_t kMostWaiting = 4096;  // for a disk that takes no writes
constexpr std::size_t kMostClients = 5;

void end(SpellLedger::Entry& entry) {
  entry.unwritten |= entry.spell.going_on;
  entry.spell.going_on = false;
}

}  // namespace

std::size_t SpellLedger::take(const Snapshot& snapshot) {
  for (auto& [identity, entry] : entries_) entry.listed = false;
  for (const ServerView& server : snapshot.servers)
    for (const Spell& spell : server.spells) take(server, spell, snapshot.taken);

  std::size_t waiting = 0;
  std::erase_if(entries_, [&](auto& item) {
    const Entry& entry = item.second;
    return !entry.listed && !entry.spell.going_on && (!entry.unwritten || ++waiting > kMostWaiting);
  });
  for (auto& [identity, entry] : entries_)
    if (!entry.listed) end(entry);
  return waiting - std::min(waiting, kMostWaiting);
}

void SpellLedger::take(const ServerView& server, const Spell& spell, WallTime now) {
  const KeyView& key = spell.key;
  const auto [place, added] = entries_.try_emplace({server.server, key.name.id, key.verdict.onset});
  Entry& entry = place->second;
  entry.listed = true;
  if (!added && !entry.spell.going_on) return;

  entry.pid = server.pid;
  entry.spell = {.server = server.server,
                 .key = key.name,
                 .start = key.verdict.onset,
                 .last_seen = std::max(spell.end.value_or(now), key.verdict.onset),
                 .going_on = true,
                 .cooled = spell.end.has_value(),
                 .peak_qps = key.verdict.peak_qps,
                 .peak_bytes_per_second = key.verdict.peak_bytes_per_second,
                 .reasons = key.verdict.reasons,
                 .advice = key.advice};
  for (const Part& client : key.clients) {
    if (entry.spell.clients.size() == kMostClients) break;
    entry.spell.clients.push_back({client.name, ratio(client.count, key.count)});
  }
  if (spell.end) end(entry);
}

void SpellLedger::end_all() {
  for (auto& [identity, entry] : entries_) end(entry);
}

}  // namespace hotkeyd::history
