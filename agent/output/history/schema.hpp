#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "model/spell.hpp"

namespace hotkeyd::history {

// Each script takes a file from one version to the next, so a new file goes through all of them.
// A release that adds one also adds a fixture beside tests/history/version_1.sql.
inline constexpr std::array kMigrations{R"(
CREATE TABLE spells (
  id INTEGER PRIMARY KEY,
  server TEXT NOT NULL,
  pid INTEGER NOT NULL,
  key BLOB NOT NULL,
  key_length INTEGER NOT NULL,
  key_id INTEGER NOT NULL,
  start INTEGER NOT NULL,
  last_seen INTEGER NOT NULL,
  cooled INTEGER NOT NULL DEFAULT 0,
  peak_qps REAL NOT NULL DEFAULT 0,
  peak_bytes_per_second REAL NOT NULL DEFAULT 0,
  reasons INTEGER NOT NULL DEFAULT 0,
  advice TEXT NOT NULL DEFAULT ''
);
CREATE INDEX spells_by_end ON spells (last_seen);
CREATE INDEX spells_by_key ON spells (key_id, last_seen);
CREATE TABLE clients (
  spell INTEGER NOT NULL REFERENCES spells ON DELETE CASCADE,
  address TEXT NOT NULL,
  share REAL NOT NULL,
  PRIMARY KEY (spell, address)
) WITHOUT ROWID;
CREATE TABLE bounds (id INTEGER PRIMARY KEY, age INTEGER NOT NULL, bytes REAL NOT NULL);
PRAGMA user_version = 1;
)",
                                        R"(
ALTER TABLE spells ADD COLUMN kind TEXT NOT NULL DEFAULT 'key';
ALTER TABLE spells ADD COLUMN since_before INTEGER NOT NULL DEFAULT 0;
ALTER TABLE spells ADD COLUMN peak_cpu_share REAL NOT NULL DEFAULT 0;
ALTER TABLE spells ADD COLUMN stall_seconds REAL NOT NULL DEFAULT 0;
CREATE TABLE keys (
  spell INTEGER NOT NULL REFERENCES spells ON DELETE CASCADE,
  place INTEGER NOT NULL,
  key BLOB NOT NULL,
  key_length INTEGER NOT NULL,
  key_id INTEGER NOT NULL,
  PRIMARY KEY (spell, place)
) WITHOUT ROWID;
PRAGMA user_version = 2;
)"};

inline constexpr std::int64_t kSchemaVersion = kMigrations.size();

// The column `cooled` is a place in this. A spell that goes on is unwatched until it ends, which
// is what stays true if the agent is killed.
inline constexpr std::array kEndings{State::unwatched, State::cooled, State::usual};

inline std::string peak_column(const MeasureRow& row) { return "peak_" + std::string(row.field); }

// In the column `reasons`.
constexpr std::int64_t bit_of(Reason reason) { return 1 << static_cast<int>(reason); }

}  // namespace hotkeyd::history
