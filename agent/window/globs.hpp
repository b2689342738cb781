#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <vector>

#include "window/patterns.hpp"

namespace hotkeyd {

// Names the glob of a KEYS or SCAN. One that the code builds for each call, as `user:17:*`, would
// never add up to a finding, so once several of one pattern have been seen they go by that pattern.
class Globs {
 public:
  std::string name_of(const std::string& glob);

 private:
  Patterns patterns_{{}};
  absl::flat_hash_map<std::string, std::vector<std::uint64_t>> seen_;  // by pattern
};

}  // namespace hotkeyd
