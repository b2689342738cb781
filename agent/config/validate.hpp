#pragma once

#include <vector>

#include "config/assignment.hpp"
#include "model/settings.hpp"

namespace hotkeyd::config {

// Checks both sources and lays the command line over the file. Throws UsageError.
Settings validate(const std::vector<Assignment>& file, const std::vector<Assignment>& command_line,
                  Task task);

}  // namespace hotkeyd::config
