#include "output/history/database.hpp"

#include <SQLiteCpp/Database.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "names/key_name.hpp"
#include "output/history/schema.hpp"

namespace hotkeyd::history {
namespace {

using std::chrono::milliseconds;

constexpr int kBusyMilliseconds = 2000;

struct Binder {
  SQLite::Statement& statement;
  int place;

  void operator()(std::int64_t value) const { statement.bind(place, value); }
  void operator()(double value) const { statement.bind(place, value); }
  void operator()(std::string_view text) const { statement.bind(place, std::string(text)); }
  void operator()(Blob blob) const {
    statement.bind(place, blob.bytes.data(), static_cast<int>(blob.bytes.size()));
  }
  void operator()(WallTime time) const {
    (*this)(std::chrono::floor<milliseconds>(time.time_since_epoch()).count());
  }
};

[[noreturn]] void refuse_damaged(const std::string& path) {
  throw Damage(fmt::format("the history '{}' is damaged", escape(path)),
               "start hotkeyd anew, which keeps that file aside and begins another");
}

[[noreturn]] void refuse(const std::string& path, const SQLite::Exception& error, bool denied) {
  const int code = error.getErrorCode();
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) refuse_damaged(path);
  const char* cause = error.what();
  const char* remedy = "check that its disk has room, and that its folder's owner can write there";
  if (denied) {
    cause = "Permission denied";
    remedy = "run this with sudo, and check that the file belongs to its folder's owner";
  }
  if (code == SQLITE_BUSY) remedy = "end the program that holds it locked";
  if (error.getExtendedErrorCode() == SQLITE_READONLY_ROLLBACK) {
    cause = "its last write was cut short";
    remedy = "start hotkeyd, which repairs that";
  }
  throw Failure(fmt::format("cannot use the history '{}': {}", escape(path), escape(cause)),
                remedy);
}

}  // namespace

template <typename Call>
auto Database::checked(const Call& call) const {
  try {
    return call();
  } catch (const SQLite::Exception& error) {
    refuse(path_, error, error.getErrorCode() == SQLITE_CANTOPEN && was_denied());
  }
}

bool Database::was_denied() const {
  if (connection_) return sqlite3_system_errno(connection_->getHandle()) == EACCES;
  // A failed open leaves no handle to ask.
  return faccessat(AT_FDCWD, path_.c_str(), R_OK, AT_EACCESS) != 0 && errno == EACCES;
}

Rows::Rows(const Database& database, const char* sql, Values values)
    : database_(database), statement_(database.checked([&] {
        return std::make_unique<SQLite::Statement>(*database.connection_, sql);
      })) {
  restart(values);
}

Rows::Rows(Rows&& other) noexcept = default;
Rows::~Rows() = default;

void Rows::restart(Values values) {
  statement_->tryReset();  // it would only repeat the error of the last run
  database_.checked([&] {
    int place = 0;
    for (const Value& value : values) std::visit(Binder{*statement_, ++place}, value);
  });
}

bool Rows::next() {
  return database_.checked([&] { return statement_->executeStep(); });
}

std::int64_t Rows::integer(int column) const {
  return database_.checked([&] { return statement_->getColumn(column).getInt64(); });
}

double Rows::real(int column) const {
  return database_.checked([&] { return statement_->getColumn(column).getDouble(); });
}

std::string Rows::bytes(int column) const {
  return database_.checked([&] { return statement_->getColumn(column).getString(); });
}

WallTime Rows::time(int column) const {
  constexpr auto kLatest = std::chrono::floor<milliseconds>(WallTime::duration::max());
  return WallTime(std::clamp(milliseconds(integer(column)), milliseconds(0), kLatest));
}

Database::Database(std::string path, bool writable) : path_(std::move(path)) {
  const int flags = (writable ? SQLite::OPEN_READWRITE : SQLite::OPEN_READONLY) |
                    SQLite::OPEN_NOFOLLOW | SQLite::OPEN_NOMUTEX;
  connection_ =
      checked([&] { return std::make_unique<SQLite::Database>(path_, flags, kBusyMilliseconds); });
  // Root reads a file that another user can write, so nothing in it may run.
  for (const int feature : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_ENABLE_VIEW})
    sqlite3_db_config(connection_->getHandle(), feature, 0, nullptr);
  run_script("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
}

Database::~Database() = default;

void Database::run_script(const char* sql) const {
  checked([&] { connection_->exec(sql); });
}

std::int64_t Database::number(const char* sql, Values values) const {
  Rows rows = query(sql, values);
  return rows.next() ? rows.integer(0) : 0;
}

std::int64_t Database::schema_version() const {
  const std::int64_t version = number("PRAGMA user_version");
  if (version < 0) refuse_damaged(path_);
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

}  // namespace hotkeyd::history
