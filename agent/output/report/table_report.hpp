#pragma once

#include <string>

#include "model/snapshot.hpp"

namespace hotkeyd {

// The report for people: for each server the verdict, then the rankings. Ends with a newline.
std::string table_report(const Snapshot& snapshot, Naming naming);

}  // namespace hotkeyd
