#pragma once

#include <cstdint>

#include "model/verdict.hpp"

namespace hotkeyd::history {

// A change needs a new version, a migration, and a fixture beside tests/history/version_1.sql.
inline constexpr std::int64_t kSchemaVersion = 1;

inline constexpr const char* kSchema = R"(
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
)";

// In the column `reasons`.
constexpr std::int64_t bit_of(Reason reason) { return 1 << static_cast<int>(reason); }

}  // namespace hotkeyd::history
