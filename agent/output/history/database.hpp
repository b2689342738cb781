#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "base/failure.hpp"
#include "model/spell.hpp"

namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite

// SQLiteCpp with the history's safety settings and types. Everything here throws Failure.
namespace hotkeyd::history {

// The file's content is at fault, so trying again cannot help.
class Damage : public Failure {
 public:
  using Failure::Failure;
};

struct Blob {
  std::string_view bytes;
};

// Times are stored as milliseconds since 1970.
using Value = std::variant<std::int64_t, double, std::string_view, Blob, WallTime>;
using Values = std::initializer_list<Value>;

class Database;

class Rows {
 public:
  Rows(const Database& database, const char* sql, Values values);
  Rows(Rows&& other) noexcept;
  ~Rows();

  // Runs the statement anew, without preparing it again.
  void restart(Values values);
  bool next();
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string bytes(int column) const;
  [[nodiscard]] WallTime time(int column) const;

 private:
  const Database& database_;
  std::unique_ptr<SQLite::Statement> statement_;
};

// For one thread. Closing it undoes whatever is not committed.
class Database {
 public:
  // Never creates the file, and never follows a link.
  Database(std::string path, bool writable);
  ~Database();

  void run_script(const char* sql) const;
  void run(const char* sql, Values values = {}) const { Rows(*this, sql, values).next(); }
  [[nodiscard]] Rows query(const char* sql, Values values = {}) const {
    return {*this, sql, values};
  }
  // The first value of the answer, or 0 if there is none.
  [[nodiscard]] std::int64_t number(const char* sql, Values values = {}) const;

  // 0 for an empty file. Refuses the file of a later release.
  [[nodiscard]] std::int64_t schema_version() const;
  void verify() const;

 private:
  friend class Rows;
  // Returns what `call` does, and turns the library's exception into a cause and a remedy.
  template <typename Call>
  auto checked(const Call& call) const;
  [[nodiscard]] bool was_denied() const;

  std::string path_;
  std::unique_ptr<SQLite::Database> connection_;
};

}  // namespace hotkeyd::history
