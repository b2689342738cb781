#pragma once

#include <chrono>
#include <string>

namespace hotkeyd {

using WallTime = std::chrono::system_clock::time_point;

inline WallTime earlier_by(WallTime time, double seconds) {
  return time -
         std::chrono::duration_cast<WallTime::duration>(std::chrono::duration<double>(seconds));
}

inline double seconds_between(WallTime from, WallTime to) {
  return std::chrono::duration<double>(to - from).count();
}

std::string rfc3339(WallTime time);  // 2026-03-01T02:15:04.250Z

}  // namespace hotkeyd
