#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

namespace hotkeyd {

using WallTime = std::chrono::system_clock::time_point;

enum class Heat : std::uint8_t { normal, rising, hot };
enum class Reason : std::uint8_t { rate, bandwidth, misses, surge };

inline constexpr std::array kReasons{Reason::rate, Reason::bandwidth, Reason::misses,
                                     Reason::surge};

constexpr std::string_view name_of(Heat heat) {
  return std::array{"normal", "rising", "hot"}.at(static_cast<std::size_t>(heat));
}
constexpr std::string_view name_of(Reason reason) {
  return std::array{"rate", "bandwidth", "misses", "surge"}.at(static_cast<std::size_t>(reason));
}

// What the detector holds of one key. Only `heat` means anything while that is normal.
struct Verdict {
  Heat heat = Heat::normal;
  std::vector<Reason> reasons;  // in the order of kReasons
  double score = 0;             // orders hot keys
  WallTime onset;
  // Over the moments that decided. Just after the onset, the window's figures lag behind these.
  double qps = 0;
  double bytes_per_second = 0;
  double peak_qps = 0;
  double peak_bytes_per_second = 0;
};

}  // namespace hotkeyd
