#include "output/history/history_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include <span>

#include "base/log.hpp"
#include "output/history/schema.hpp"

namespace hotkeyd::history {
namespace {

using Entry = SpellLedger::Entry;

std::int64_t key_id_of(const Entry& entry) {
  return static_cast<std::int64_t>(entry.spell.name.id);
}

// Another agent's row for the same spell: of that process and key, and overlapping in time. Labels
// would not do, as they depend on which other servers an agent watches.
std::int64_t shared_row(const Database& database, const StateFolder& folder, const Entry& entry) {
  Rows latest = database.query(
      "SELECT id, last_seen FROM spells WHERE key_id = ? AND kind = ? AND pid = ? AND start <= ? "
      "ORDER BY last_seen DESC LIMIT 1",
      {key_id_of(entry), name_of(entry.spell.kind), entry.pid, entry.spell.last_seen});
  if (!latest.next()) return 0;
  const std::int64_t row = latest.integer(0);
  return latest.time(1) > entry.spell.start || folder.is_marked(row) ? row : 0;
}

std::int64_t add_row(const Database& database, const Entry& entry) {
  // From the clock, so that a number still means one spell after the file was replaced.
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::int64_t row =
      std::max<std::int64_t>(database.number("SELECT max(id) + 1 FROM spells"),
                             std::chrono::floor<std::chrono::microseconds>(now).count());
  const PastSpell& spell = entry.spell;
  database.run(
      "INSERT INTO spells (id, server, pid, key, key_length, key_id, start, last_seen, kind, "
      "since_before) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {row, spell.server, entry.pid, Blob{spell.name.head}, std::int64_t{spell.name.length},
       key_id_of(entry), spell.start, spell.last_seen, name_of(spell.kind),
       std::int64_t{spell.since_before}});
  return row;
}

void update_row(const Database& database, std::int64_t row, const PastSpell& spell) {
  std::int64_t reasons = 0;
  for (const Reason reason : spell.reasons) reasons |= bit_of(reason);
  const std::int64_t ending =
      spell.is_going_on() ? 0 : std::ranges::find(kEndings, spell.state) - kEndings.begin();
  // Another agent may have seen more of it. Only the one that saw the end knows how it ended.
  database.run(
      "UPDATE spells SET start = min(start, ?2), last_seen = max(last_seen, ?3), "
      "cooled = CASE WHEN ?4 = 0 AND last_seen >= ?3 THEN cooled ELSE ?4 END, "
      "reasons = reasons | ?5, advice = ?6, stall_seconds = max(stall_seconds, ?7) WHERE id = ?1",
      {row, spell.start, spell.last_seen, ending, reasons, spell.advice, spell.stall_seconds});
  for (const MeasureRow& measure : kMeasures)
    database.run(
        fmt::format("UPDATE spells SET {0} = max({0}, ?) WHERE id = ?", peak_column(measure))
            .c_str(),
        {spell.peaks[measure.measure], row});
  database.run("DELETE FROM keys WHERE spell = ?", {row});
  for (std::int64_t place = 0; const KeyName& key : spell.keys)
    database.run("INSERT INTO keys VALUES (?, ?, ?, ?, ?)",
                 {row, place++, Blob{key.head}, std::int64_t{key.length},
                  static_cast<std::int64_t>(key.id)});
  database.run("DELETE FROM clients WHERE spell = ?", {row});
  for (const ClientShare& client : spell.clients)
    database.run("REPLACE INTO clients VALUES (?, ?, ?)", {row, client.address, client.share});
}

std::int64_t store(const Database& database, const StateFolder& folder, const Entry& entry) {
  std::int64_t row = database.number("SELECT id FROM spells WHERE id = ?", {entry.row});
  if (row == 0) row = shared_row(database, folder, entry);
  if (row == 0) row = add_row(database, entry);
  update_row(database, row, entry.spell);
  return row;
}

}  // namespace

void HistoryWriter::write(SpellLedger& ledger) {
  const StateFolder folder(settings_.directory, StateFolder::Use::write);
  folder.take_turn();
  try {
    write_to(folder, ledger);
  } catch (const Damage&) {
    log::warning(
        fmt::format("the history is damaged, so a new one begins; the old file is kept as '{}'",
                    escape(folder.set_database_aside())));
    write_to(folder, ledger);
  }
}

void HistoryWriter::write_to(const StateFolder& folder, SpellLedger& ledger) {
  const Database database(folder.database(), true);
  const bool empty = database.schema_version() == 0;
  if (!verified_) database.verify();
  verified_ = true;
  if (empty) database.run_script("PRAGMA auto_vacuum = FULL");
  database.run_script("BEGIN IMMEDIATE");
  // Within the transaction, so that the file is of one version or the other, whatever happens.
  for (const char* script : std::span(kMigrations).subspan(database.schema_version()))
    database.run_script(script);

  // The new marks are set before the old ones go, so that no reader sees a gap.
  StateFolder marks(settings_.directory, StateFolder::Use::write);
  std::vector<std::pair<Entry*, std::int64_t>> rows;
  for (auto& [identity, entry] : ledger.entries()) {
    if (!entry.unwritten && !entry.spell.is_going_on()) continue;
    const std::int64_t row = store(database, folder, entry);
    rows.emplace_back(&entry, row);
    if (entry.spell.is_going_on()) marks.mark(row);
    // At once, or the key's next spell would be taken for this one.
    if (!entry.spell.is_going_on() && marks_) marks_->unmark(row);
  }
  forget_oldest(database, geteuid() == 0 && folder.owner() != 0);
  database.run_script("COMMIT");

  marks_ = std::move(marks);
  for (const auto& [entry, row] : rows) {
    entry->row = row;
    entry->unwritten = false;
  }
}

void HistoryWriter::forget_oldest(const Database& database, bool as_guest) const {
  // A run beside the service must not cut the service's history down to its own defaults.
  database.run(as_guest ? "INSERT OR IGNORE INTO bounds VALUES (1, ?, ?)"
                        : "REPLACE INTO bounds VALUES (1, ?, ?)",
               {settings_.age.count(), settings_.bytes});
  database.run("DELETE FROM spells WHERE last_seen < ? - (SELECT age FROM bounds)",
               {std::chrono::system_clock::now()});
  while (database.number(
             "SELECT (page_count - freelist_count) * page_size > bytes AND EXISTS (SELECT 1 FROM "
             "spells) "
             "FROM pragma_page_count, pragma_freelist_count, pragma_page_size, bounds") != 0) {
    database.run(
        "DELETE FROM spells WHERE id IN (SELECT id FROM spells ORDER BY last_seen LIMIT 32)");
  }
}

}  // namespace hotkeyd::history
