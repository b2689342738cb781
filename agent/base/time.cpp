#include "base/time.hpp"

#include <fmt/chrono.h>

namespace hotkeyd {

std::string rfc3339(WallTime time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  const auto rest = std::chrono::floor<std::chrono::milliseconds>(time - second);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(WallTime::clock::to_time_t(second)),
                     rest.count());
}

}  // namespace hotkeyd
