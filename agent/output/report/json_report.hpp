#pragma once

#include <string>

#include "model/snapshot.hpp"

namespace hotkeyd {

// The document of --json and /api/v1/report (docs/report.md). Ends with a newline.
std::string json_report(const Snapshot& snapshot, Naming naming);

// What the page polls (docs/page.md): a line about each server, and all about one, with its rates.
std::string json_overview(const Snapshot& snapshot, Naming naming);
std::string json_server_view(const Snapshot& snapshot, const ServerView& server, Naming naming);

}  // namespace hotkeyd
