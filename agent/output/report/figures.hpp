#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"

// Derived figures and phrases that several outputs share.
namespace hotkeyd {

// Zero where there is nothing to divide by, as in the first snapshot of a run.
inline double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

inline double bytes_per_second(const KeyView& key, const ServerView& server) {
  return ratio(key.bytes_in + key.bytes_out, server.seconds);
}

// The server's keys in that state, highest score first.
std::vector<const KeyView*> keys_by_score(const ServerView& server, Heat heat);

std::string rfc3339(WallTime time);                // 2026-03-01T02:15:04.250Z
std::string reasons_text(const Verdict& verdict);  // rate, misses
std::string top_client_text(const KeyView& key);   // 10.0.0.7 (92%); needs at least one client

std::string key_text(const KeyView& key, Naming naming);  // also names the empty key
// get (98%), set (2%)
std::string parts_text(const std::vector<Part>& parts, double total, std::size_t most,
                       Naming naming);

}  // namespace hotkeyd
