#include "window/hash_slot.hpp"

#include <boost/crc.hpp>

namespace hotkeyd {
namespace {

constexpr std::uint16_t kSlots = 16'384;

// CRC-16/XMODEM, as the cluster specification has it.
std::uint16_t slot_of(std::string_view bytes) {
  return boost::crc<16, 0x1021, 0, 0, false, false>(bytes.data(), bytes.size()) % kSlots;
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
