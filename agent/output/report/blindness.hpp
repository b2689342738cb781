#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"

// What the figures leave out. Every output takes this from here, so that they agree.
namespace hotkeyd {

// From this share of unseen traffic on, an absence of hot keys proves nothing.
inline constexpr double kMaterialShare = 0.01;

inline constexpr const char* kNoServers =
    "No Redis, Valkey or KeyDB server was found; check --port, and that one runs on this host.";

// The share of the server's requests that was lost, unparsed, encrypted, or came during a pause.
double unseen_share(const ServerView& server);

// True when nothing arrived at all, readable or not.
bool saw_no_traffic(const ServerView& server);

// One sentence for each cause, with its share and remedy. Empty when the view is clear.
std::vector<std::string> blindness_warnings(const ServerView& server);

}  // namespace hotkeyd
