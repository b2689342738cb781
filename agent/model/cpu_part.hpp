#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hotkeyd {

// Where the main thread's time goes.
enum CpuPart : std::uint8_t {
  kCommandsPart,
  kNetwork,
  kConnections,
  kTls,
  kExpiry,
  kEviction,
  kPersistence,
  kReplication,
  kOtherPart
};

inline constexpr auto kCpuPartNames =
    std::to_array<std::string_view>({"commands", "network", "connections", "tls", "expiry",
                                     "eviction", "persistence", "replication", "other"});

using CpuParts = std::array<double, kCpuPartNames.size()>;

// Work that no client asked for, and that can so be a finding by itself.
constexpr bool is_background(CpuPart part) { return part >= kExpiry && part <= kReplication; }

}  // namespace hotkeyd
