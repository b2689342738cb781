#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/descriptor.hpp"

namespace hotkeyd::history {

// If root runs in another user's folder, the calling thread from now on uses files as that user.
// What it creates is then the owner's, and a link leads nowhere that the owner could not go.
void act_as_owner(const std::string& directory);

// The open --state-dir. Throws Failure.
class StateFolder {
 public:
  enum class Use : std::uint8_t { read, write };

  StateFolder(const std::string& directory, Use use);

  [[nodiscard]] uid_t owner() const;
  // Whether the calling thread uses files as the folder's owner.
  [[nodiscard]] bool is_ours() const;
  // The path of the database: a plain file. For writing, it is created.
  [[nodiscard]] std::string database() const;

  // Waits briefly for other agents. The turn lasts as long as this object.
  void take_turn() const;
  // Renames the database and its journal, and gives the new path.
  [[nodiscard]] std::string set_database_aside() const;

  // A spell is going on while an agent marks it. A mark is a lock on the folder, which lasts as
  // long as this object, so the kernel clears it however the agent ends.
  void mark(std::int64_t spell) const;
  void unmark(std::int64_t spell) const;
  [[nodiscard]] bool is_marked(std::int64_t spell) const;
  // The first and last spell of each run of marks.
  [[nodiscard]] std::vector<std::pair<std::int64_t, std::int64_t>> marked_runs() const;

 private:
  [[noreturn]] void refuse(const std::string& path) const;

  Use use_;
  std::string path_;
  Descriptor folder_;
};

}  // namespace hotkeyd::history
