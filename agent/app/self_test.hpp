#pragma once

#include <string>

#include "model/settings.hpp"

namespace hotkeyd {

// Plays a server to itself over a socket pair, under the real hooks. Returns the hook's name, or
// throws Failure if the request or its reply was not seen.
std::string test_hooks(const Settings& settings);

}  // namespace hotkeyd
