#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hotkeyd {

// The key's slot in a Redis Cluster. If only its head was captured, that takes a hash tag in it.
std::optional<std::uint16_t> hash_slot(std::string_view captured, std::uint32_t length);

}  // namespace hotkeyd
