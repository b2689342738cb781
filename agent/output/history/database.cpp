#include "output/history/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <cerrno>

#include "names/key_name.hpp"
#include "output/history/schema.hpp"

namespace hotkeyd::history {
namespace {

using std::chrono::milliseconds;

constexpr int kBusyMilliseconds = 2000;

struct Binder {
  sqlite3_stmt* statement;
  int place;

  int operator()(std::int64_t value) const { return sqlite3_bind_int64(statement, place, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, place, value); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text(statement, place, text.data(), static_cast<int>(text.size()),
                             SQLITE_TRANSIENT);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob(statement, place, blob.bytes.data(),
                             static_cast<int>(blob.bytes.size()), SQLITE_TRANSIENT);
  }
  int operator()(WallTime time) const {
    return (*this)(std::chrono::floor<milliseconds>(time.time_since_epoch()).count());
  }
};

[[noreturn]] void refuse_damaged(const std::string& path) {
  throw Damage(fmt::format("the history '{}' is damaged", escape(path)),
               "start hotkeyd anew, which keeps that file aside and begins another");
}

}  // namespace

Rows::Rows(const Database& database, const char* sql, Values values)
    : database_(database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &statement, nullptr));
  statement_.reset(statement);
  restart(values);
}

void Rows::restart(Values values) {
  sqlite3_stmt* statement = statement_.get();
  sqlite3_reset(statement);
  int place = 0;
  for (const Value& value : values) database_.check(std::visit(Binder{statement, ++place}, value));
}

bool Rows::next() {
  const int result = sqlite3_step(statement_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_.check(result);
  return result == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Rows::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, data + sqlite3_column_bytes(statement_.get(), column)};
}

WallTime Rows::time(int column) const {
  constexpr auto kLatest = std::chrono::floor<milliseconds>(WallTime::duration::max());
  return WallTime(std::clamp(milliseconds(integer(column)), milliseconds(0), kLatest));
}

Database::Database(std::string path, bool writable)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int mode = writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  const int result = sqlite3_open_v2(path_.c_str(), &handle,
                                     mode | SQLITE_OPEN_NOFOLLOW | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(result);
  sqlite3_busy_timeout(handle, kBusyMilliseconds);
  // Root reads a file that another user can write, so nothing in it may run.
  for (const int feature : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_ENABLE_VIEW})
    sqlite3_db_config(handle, feature, 0, nullptr);
  run_script("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
}

void Database::run_script(const char* sql) const {
  check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

std::int64_t Database::number(const char* sql, Values values) const {
  Rows rows = query(sql, values);
  return rows.next() ? rows.integer(0) : 0;
}

std::int64_t Database::schema_version() const {
  const std::int64_t version = number("PRAGMA user_version");
  if (version > kSchemaVersion)
    throw Failure(fmt::format("the history '{}' has version {}, from a newer hotkeyd",
                              escape(path_), version),
                  "upgrade hotkeyd, or choose another --state-dir");
  return version;
}

void Database::verify() const {
  Rows findings = query("PRAGMA quick_check(1)");
  if (findings.next() && findings.bytes(0) != "ok") refuse_damaged(path_);
}

void Database::check(int result) const {
  if (result == SQLITE_OK) return;
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB) refuse_damaged(path_);
  const char* cause = sqlite3_errmsg(handle_.get());
  const char* remedy = "check that its disk has room, and that its folder's owner can write there";
  if (result == SQLITE_CANTOPEN && sqlite3_system_errno(handle_.get()) == EACCES) {
    cause = "Permission denied";
    remedy = "run this with sudo, and check that the file belongs to its folder's owner";
  }
  if (result == SQLITE_BUSY) remedy = "end the program that holds it locked";
  if (sqlite3_extended_errcode(handle_.get()) == SQLITE_READONLY_ROLLBACK) {
    cause = "its last write was cut short";
    remedy = "start hotkeyd, which repairs that";
  }
  throw Failure(fmt::format("cannot use the history '{}': {}", escape(path_), escape(cause)),
                remedy);
}

}  // namespace hotkeyd::history
