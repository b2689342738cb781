#include "output/history/history_reader.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "output/history/database.hpp"
#include "output/history/schema.hpp"
#include "output/history/state_folder.hpp"

namespace hotkeyd {
namespace {

using namespace history;

// The text was printable when it was written, but a file can be edited. Its escapes stay as they
// are.
std::string printable(std::string_view text) {
  std::string result;
  for (auto at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    result += escape(text.substr(0, at)) + '\\';
    text.remove_prefix(at + 1);
  }
  return result + escape(text);
}

// A name can be pasted from any output, so also in its masked form.
bool matches(const KeyName& key, const std::string& pattern) {
  const std::string shown = display(key, Naming::real);
  return pattern == key.head || pattern == shown || pattern == display(key, Naming::masked) ||
         fnmatch(pattern.c_str(), shown.c_str(), FNM_NOESCAPE) == 0;
}

constexpr const char* kSpells =
    "SELECT id, server, key, key_length, key_id, start, last_seen, cooled, peak_qps, "
    "peak_bytes_per_second, reasons, advice FROM spells ORDER BY id DESC";

PastSpell spell_of(const Rows& row) {
  PastSpell spell{.server = printable(row.bytes(1)),
                  .key = {row.bytes(2), static_cast<std::uint32_t>(row.integer(3)),
                          static_cast<std::uint64_t>(row.integer(4))},
                  .start = row.time(5),
                  .last_seen = row.time(6),
                  .cooled = row.integer(7) != 0,
                  .peak_qps = row.real(8),
                  .peak_bytes_per_second = row.real(9),
                  .advice = printable(row.bytes(11))};
  for (const Reason reason : kReasons)
    if ((row.integer(10) & bit_of(reason)) != 0) spell.reasons.push_back(reason);
  return spell;
}

bool is_asked_for(const PastSpell& spell, const HistoryQuery& query, WallTime now) {
  return (!query.since || spell.going_on || spell.last_seen >= now - *query.since) &&
         (!query.until || spell.start <= now - *query.until) &&
         (!query.server || spell.server == *query.server) &&
         (!query.key || matches(spell.key, *query.key));
}

}  // namespace

std::vector<PastSpell> read_history(const std::string& directory, const HistoryQuery& query,
                                    std::size_t most) {
  const WallTime now = std::chrono::system_clock::now();
  const StateFolder folder(directory, StateFolder::Use::read);
  // Only the owner may undo a write that was cut short.
  const Database database(folder.database(), folder.is_ours());
  database.run_script("BEGIN");
  std::vector<PastSpell> spells;
  if (database.schema_version() == 0) return spells;

  for (Rows rows = database.query(kSpells); spells.size() < most && rows.next();) {
    PastSpell spell = spell_of(rows);
    spell.going_on = folder.is_marked(rows.integer(0));
    if (!is_asked_for(spell, query, now)) continue;
    Rows clients =
        database.query("SELECT address, share FROM clients WHERE spell = ? ORDER BY share DESC",
                       {rows.integer(0)});
    while (clients.next()) spell.clients.push_back({printable(clients.bytes(0)), clients.real(1)});
    spells.push_back(std::move(spell));
  }
  std::ranges::stable_sort(spells, std::greater{}, &PastSpell::start);
  return spells;
}

}  // namespace hotkeyd
