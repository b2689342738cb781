#pragma once

#include <optional>

#include "model/settings.hpp"

namespace hotkeyd {

// Reads the command line and the configuration file that it names. Gives nothing after printing
// the help or the version. Throws UsageError.
std::optional<Settings> read_settings(int argc, const char* const* argv);

}  // namespace hotkeyd
