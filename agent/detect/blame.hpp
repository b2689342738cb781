#pragma once

#include <optional>
#include <string>

#include "detect/advice.hpp"

namespace hotkeyd {

// A clause that names the one client behind a spell, if the figures show one.
std::optional<std::string> blame(const Traffic& traffic, const Circumstances& circumstances);

}  // namespace hotkeyd
