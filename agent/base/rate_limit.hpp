#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

namespace hotkeyd {

// A token bucket for log lines. Time is passed in.
class RateLimit {
 public:
  static constexpr double kBurst = 600;  // room for one line about each server
  static constexpr double kPerSecond = 2;

  // Empty if the line must be dropped; otherwise how many were dropped before it.
  std::optional<std::uint64_t> admit(std::chrono::steady_clock::time_point now) {
    const std::chrono::duration<double> elapsed = now - std::exchange(last_, now);
    tokens_ = std::min(kBurst, tokens_ + (elapsed.count() * kPerSecond));
    if (tokens_ < 1) {
      ++dropped_;
      return std::nullopt;
    }
    --tokens_;
    return std::exchange(dropped_, 0);
  }

 private:
  double tokens_ = kBurst;
  std::chrono::steady_clock::time_point last_;
  std::uint64_t dropped_ = 0;
};

}  // namespace hotkeyd
