#pragma once

#include "model/settings.hpp"

namespace hotkeyd {

// `hotkeyd history`. Throws Failure.
void print_history(const Settings& settings);

}  // namespace hotkeyd
