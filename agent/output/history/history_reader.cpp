#include "output/history/history_reader.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "output/history/database.hpp"
#include "output/history/schema.hpp"
#include "output/history/state_folder.hpp"

namespace hotkeyd {
namespace {

using namespace history;

// The text was printable when it was written, but a file can be edited. Its escapes stay as they
// are.
std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; }))
    return std::string(text);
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

constexpr const char* kCandidates =
    "SELECT id, server, key, key_length, key_id, start, last_seen FROM spells ";
constexpr int kFirstPeak = 13;

constexpr std::size_t kBatchSpells = 2000;

// Begins with the columns of kCandidates. Reading changes nothing, so the file may be of an older
// version, which lacks some columns.
std::string spell_query(const Database& database) {
  const auto column = [&](const std::string& name, const char* otherwise) {
    const bool exists =
        database.number("SELECT 1 FROM pragma_table_info('spells') WHERE name = ?", {name}) != 0;
    return ", " + (exists ? name : otherwise);
  };
  std::string sql =
      "SELECT id, server, key, key_length, key_id, start, last_seen, cooled, reasons, advice" +
      column("kind", "'key'") + column("since_before", "0") + column("stall_seconds", "0");
  for (const MeasureRow& row : kMeasures) sql += column(peak_column(row), "0");
  return sql + " FROM spells WHERE id = ?";
}

// Has the key's columns where kCandidates does.
Rows keys_query(const Database& database) {
  return database.query(
      database.schema_version() < 2
          ? "SELECT ? WHERE 0"
          : "SELECT 0, 0, key, key_length, key_id FROM keys WHERE spell = ? ORDER BY place");
}

KeyName key_of(const Rows& row) {
  return {row.bytes(2), static_cast<std::uint32_t>(row.integer(3)),
          static_cast<std::uint64_t>(row.integer(4))};
}

PastSpell spell_of(const Rows& row) {
  const auto* const kind = std::ranges::find(kKindNames, row.bytes(10));
  const auto ending = static_cast<std::size_t>(row.integer(7));
  PastSpell spell{.server = printable(row.bytes(1)),
                  .kind = kind == kKindNames.end() ? Kind::key : Kind(kind - kKindNames.begin()),
                  .name = key_of(row),
                  .start = row.time(5),
                  .since_before = row.integer(11) != 0,
                  .last_seen = row.time(6),
                  .state = ending < kEndings.size() ? kEndings.at(ending) : State::cooled,
                  .stall_seconds = row.real(12),
                  .advice = printable(row.bytes(9))};
  for (const MeasureRow& measure : kMeasures)
    spell.peaks[measure.measure] = row.real(kFirstPeak + measure.measure);
  for (const ReasonRow& reason : kReasons)
    if ((row.integer(8) & bit_of(reason.reason)) != 0) spell.reasons.push_back(reason.reason);
  return spell;
}

// One consistent look at the file. No agent can write while it lasts, so it must be brief.
struct Reading : Database {
  // Only the owner may undo a write that was cut short.
  explicit Reading(const StateFolder& folder) : Database(folder.database(), folder.is_ours()) {
    run_script("BEGIN");
  }
};

// The rows that may touch the time from `since` on, the last added first.
Rows candidates(const Database& database, const StateFolder& folder, WallTime since) {
  const std::string select = kCandidates;
  if (since <= WallTime()) return database.query((select + "ORDER BY id DESC").c_str());
  // A spell that goes on counts, however long ago it was written.
  Rows marked = database.query("SELECT last_seen FROM spells WHERE id BETWEEN ? AND ?");
  for (const auto& [first, last] : folder.marked_runs())
    for (marked.restart({first, last}); marked.next();) since = std::min(since, marked.time(0));
  // The subquery makes SQLite use the index, which it would pass over to save sorting.
  return database.query(
      (select + "WHERE id IN (SELECT id FROM spells WHERE last_seen >= ?) ORDER BY id DESC")
          .c_str(),
      {since});
}

struct Found {
  WallTime start;
  std::int64_t id;
};

std::vector<Found> find_spells(const StateFolder& folder, const HistoryQuery& query,
                               std::size_t most) {
  const WallTime now = std::chrono::system_clock::now();
  const WallTime since = query.since ? now - *query.since : WallTime();
  const Reading database(folder);
  std::vector<Found> found;
  if (database.schema_version() == 0) return found;

  std::unordered_map<std::int64_t, bool> key_matches;  // masking a name is slow
  const auto is_wanted = [&](const Rows& row) {
    const auto [known, added] = key_matches.try_emplace(row.integer(4));
    if (added) known->second = matches(key_of(row), *query.key);
    return known->second;
  };
  std::unordered_set<std::int64_t> covering;  // spells of groups that have such a key
  if (query.key && database.schema_version() >= 2)
    for (Rows key = database.query("SELECT spell, 0, key, key_length, key_id FROM keys");
         key.next();)
      if (is_wanted(key)) covering.insert(key.integer(0));
  for (Rows row = candidates(database, folder, since); found.size() < most && row.next();) {
    if (query.until && row.time(5) > now - *query.until) continue;
    if (query.server && printable(row.bytes(1)) != *query.server) continue;
    if (query.key && !is_wanted(row) && !covering.contains(row.integer(0))) continue;
    if (row.time(6) >= since || folder.is_marked(row.integer(0)))
      found.push_back({row.time(5), row.integer(0)});
  }
  return found;
}

std::vector<PastSpell> read_spells(const StateFolder& folder, std::span<const Found> batch,
                                   bool for_summary) {
  const Reading database(folder);
  std::vector<PastSpell> spells;
  if (database.schema_version() == 0) return spells;
  spells.reserve(batch.size());

  Rows row = database.query(spell_query(database).c_str());
  Rows keys = keys_query(database);
  Rows clients =
      database.query("SELECT address, share FROM clients WHERE spell = ? ORDER BY share DESC");
  for (const Found& found : batch) {
    row.restart({found.id});
    if (!row.next()) continue;  // it went out of bounds since it was found
    PastSpell& spell = spells.emplace_back(spell_of(row));
    if (for_summary) continue;
    if (folder.is_marked(found.id)) spell.state = State::hot;
    if (spell.kind != Kind::key)
      for (keys.restart({found.id}); keys.next();) spell.keys.push_back(key_of(keys));
    for (clients.restart({found.id}); clients.next();)
      spell.clients.push_back({printable(clients.bytes(0)), clients.real(1)});
  }
  return spells;
}

}  // namespace

void visit_history(const std::string& directory, const HistoryQuery& query, std::size_t most,
                   const std::function<void(const PastSpell&)>& visit) {
  const StateFolder folder(directory, StateFolder::Use::read);
  std::vector<Found> found = find_spells(folder, query, most);
  std::ranges::stable_sort(found, std::greater{}, &Found::start);
  for (std::span<const Found> rest = found; !rest.empty();) {
    const auto batch = rest.first(std::min(rest.size(), kBatchSpells));
    for (const PastSpell& spell : read_spells(folder, batch, query.summary)) visit(spell);
    rest = rest.subspan(batch.size());
  }
}

std::vector<PastSpell> read_history(const std::string& directory, const HistoryQuery& query,
                                    std::size_t most) {
  std::vector<PastSpell> spells;
  visit_history(directory, query, most, [&](const PastSpell& spell) { spells.push_back(spell); });
  return spells;
}

}  // namespace hotkeyd
