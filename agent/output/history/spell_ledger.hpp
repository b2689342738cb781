#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "model/snapshot.hpp"
#include "output/history/past_spell.hpp"

namespace hotkeyd::history {

// The spells of this run that still matter, and which of them the disk lacks.
class SpellLedger {
 public:
  struct Entry {
    PastSpell spell;
    int pid = 0;
    std::int64_t row = 0;   // 0 until it is first written
    bool unwritten = true;  // it began or ended since the last write
    bool listed = true;     // by the latest snapshot
  };
  using Identity = std::tuple<std::string, Subject, WallTime>;  // with its server and onset

  // Gives the number of spells that it had to forget before they were written.
  std::size_t take(const Snapshot& snapshot);
  void end_all();

  std::map<Identity, Entry>& entries() { return entries_; }

 private:
  void take(const ServerView& server, const Spell& spell);

  std::map<Identity, Entry> entries_;
};

}  // namespace hotkeyd::history
