#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/settings.hpp"
#include "output/history/past_spell.hpp"

namespace hotkeyd {

// The spells that touch the query's period, newest first. Safe on any thread. Throws Failure, also
// if there is no history yet.
std::vector<PastSpell> read_history(const std::string& directory, const HistoryQuery& query,
                                    std::size_t most);

// {"schema": 1, "spells": [{"server", "key", "start", "end" (null while it goes on), "last_seen",
// "seconds", "state" ("hot", "cooled" or "unwatched"), "peak_qps", "peak_bytes_per_second",
// "reasons": [...], "clients": [{"address", "share"}], "advice"}]}
std::string history_json(const std::vector<PastSpell>& spells, Naming naming);

}  // namespace hotkeyd
