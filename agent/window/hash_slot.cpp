#include "window/hash_slot.hpp"

#include <array>

namespace hotkeyd {
namespace {

constexpr std::uint16_t kSlots = 16'384;

// CRC-16/XMODEM, as the cluster specification has it.
constexpr auto kRemainders = [] {
  std::array<std::uint16_t, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    unsigned remainder = byte << 8;
    for (int bit = 0; bit < 8; ++bit)
      remainder = (remainder << 1) ^ (remainder & 0x8000 ? 0x1021 : 0);
    table[byte] = static_cast<std::uint16_t>(remainder);
  }
  return table;
}();

std::uint16_t slot_of(std::string_view bytes) {
  std::uint16_t sum = 0;
  for (const unsigned char byte : bytes) sum = (sum << 8) ^ kRemainders[(sum >> 8) ^ byte];
  return sum % kSlots;
}

}  // namespace

std::optional<std::uint16_t> hash_slot(std::string_view captured, std::uint32_t length) {
  if (const auto open = captured.find('{'); open != std::string_view::npos) {
    const auto close = captured.find('}', open);
    if (close != std::string_view::npos && close > open + 1)
      return slot_of(captured.substr(open + 1, close - open - 1));
  }
  if (captured.size() < length) return std::nullopt;
  return slot_of(captured);
}

}  // namespace hotkeyd
