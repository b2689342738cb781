#pragma once

#include <string>
#include <vector>

#include "config/assignment.hpp"

namespace hotkeyd::config {

// The `name = value` lines of a file, all of known options. Throws UsageError.
std::vector<Assignment> read_config_file(const std::string& path);

}  // namespace hotkeyd::config
