#pragma once

#include <array>
#include <string_view>

namespace hotkeyd::feed {

inline constexpr std::string_view kChannel = "hotkey:events";

// In the order that update.lua takes them.
inline constexpr std::array<std::string_view, 3> kOwnKeys{"hotkey:list", "hotkey:spells",
                                                          "hotkey:leases"};

}  // namespace hotkeyd::feed
