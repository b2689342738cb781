#pragma once

#include "model/settings.hpp"

namespace hotkeyd {

// Throws Failure, naming what is missing, unless this process may do what the settings ask.
void require_privileges(const Settings& settings);

// Keeps only what is needed once the hooks are attached. Threads started later inherit that.
void drop_privileges(const Settings& settings);

}  // namespace hotkeyd
