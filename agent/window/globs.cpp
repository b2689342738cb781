#include "window/globs.hpp"

#include <algorithm>

namespace hotkeyd {

std::string Globs::name_of(const std::string& glob) {
  constexpr std::size_t kSeveral = 3;
  constexpr std::size_t kMostPatterns = 256;
  const KeyName name = make_key_name(glob);
  patterns_.learn(name);
  std::string pattern(patterns_.pattern_of(name));
  if (seen_.size() == kMostPatterns) seen_.clear();
  std::vector<std::uint64_t>& ids = seen_[pattern];
  if (ids.size() < kSeveral && std::ranges::count(ids, name.id) == 0) ids.push_back(name.id);
  return ids.size() < kSeveral ? glob : pattern;
}

}  // namespace hotkeyd
