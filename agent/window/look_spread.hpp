#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>

#include "model/tally.hpp"

namespace hotkeyd {

// The uncertainty that looks add. All that one look sees of a key rises and falls together, so a
// thousand samples of a burst say no more about the time between looks than one would. A key's
// change from one look to the next shows how unsteady it is.
class LookSpread {
 public:
  // `news` is what the latest look made of the key, over the `seconds` that it stands for.
  void widen(Tally& key, const Volume& news, double seconds);
  void end_look();

 private:
  using Levels = absl::flat_hash_map<std::uint64_t, std::array<float, 2>>;  // by key and measure

  Levels before_;
  Levels now_;
};

}  // namespace hotkeyd
