#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace hotkeyd {

// Phrases that several outputs share, so that they say the same.

inline constexpr const char* kNoServers =
    "No Redis, Valkey or KeyDB server was found; check --port, and that one runs on this host.";

// The server's status and its first finding in one sentence, without the full stop.
std::string headline(const ServerView& server, Naming naming);
// What has happened to it, then why the view is not clear.
std::vector<std::string> warnings_of(const ServerView& server);

std::string name_text(const KeyName& name, Naming naming);    // also names the empty key
std::string subject_text(const Spell& spell, Naming naming);  // key "user:1"
std::string reasons_text(const Reasons& reasons);             // rate, misses
std::string rates_text(const Rates& rates);                   // 6k/s, 4.45 MB/s
std::string figures_text(const Spell& spell);                 // its rates, and its longest stall
std::string cpu_parts_text(const ServerView& server,
                           std::size_t most);  // commands (71%), network (9%)
std::string ending_text(State state);          // became the usual level
std::string keys_text(const Spell& spell, std::size_t most, Naming naming);  // a, b, and 3 more

// get (98%), set (2%)
std::string parts_text(const std::vector<Part>& parts, double total, std::size_t most,
                       Naming naming);

// Those that took any CPU, the most first.
std::vector<Part> by_cpu(std::vector<Part> parts);

inline double bytes_per_second(const Traffic& traffic) {
  return ratio(traffic.bytes_in + traffic.bytes_out, traffic.seconds);
}

}  // namespace hotkeyd
