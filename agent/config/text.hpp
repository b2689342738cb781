#pragma once

#include <string>
#include <string_view>

namespace hotkeyd::config {

// The user's text for a message: in quotes, on one line, and short.
std::string quote(std::string_view text);

}  // namespace hotkeyd::config
