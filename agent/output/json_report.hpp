#pragma once

#include <string>

#include "model/snapshot.hpp"

namespace hotkeyd {

// The document of --json and /api/v1/report (docs/report.md). Ends with a newline.
std::string json_report(const Snapshot& snapshot, Naming naming);

}  // namespace hotkeyd
