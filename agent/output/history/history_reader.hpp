#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "model/settings.hpp"
#include "output/history/past_spell.hpp"

namespace hotkeyd {

// Visits the spells that touch the query's period, newest first. The file is not locked during a
// visit, which may so take any time. For a summary, only the spell's own row is read. Safe on
// any thread. Throws Failure, also if there is no history yet.
void visit_history(const std::string& directory, const HistoryQuery& query, std::size_t most,
                   const std::function<void(const PastSpell&)>& visit);

// The same spells, all in memory.
std::vector<PastSpell> read_history(const std::string& directory, const HistoryQuery& query,
                                    std::size_t most);

// The document of `hotkeyd history --json` (docs/history.md).
std::string history_json(const std::vector<PastSpell>& spells, Naming naming);

// That document in pieces: one for each spell, counted from 0, and then its end.
std::string history_json_piece(const PastSpell& spell, std::size_t place, Naming naming);
std::string history_json_end(std::size_t spells);

}  // namespace hotkeyd
