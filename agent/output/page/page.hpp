#pragma once

#include <string>

#include "model/snapshot.hpp"

namespace hotkeyd {

// The document at /. It holds no figures, and asks the agent for them.
std::string live_page();

// The same page with the figures inside. It makes no request at all.
std::string saved_page(const Snapshot& snapshot, Naming naming);

}  // namespace hotkeyd
