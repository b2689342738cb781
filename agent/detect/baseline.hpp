#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/observation.hpp"

namespace hotkeyd {

// Every key's usual share and rate, decaying with time. It is a Count-Min sketch, so a key may be
// taken for busier than it usually is, but never for quieter: an error hides a surge at worst.
class Baseline {
 public:
  struct Usual {
    double share = 0;
    double rate = 0;
  };

  void add(const Observations& interval);
  // Empty until there has been a minute of traffic.
  [[nodiscard]] std::optional<Usual> usual(std::uint64_t id) const;

 private:
  static constexpr std::size_t kWidth = 2048;
  struct Cell {
    float share_seconds = 0;
    float count = 0;
  };

  static std::array<std::size_t, 2> cells_of(std::uint64_t id) {
    return {id % kWidth, kWidth + ((id >> 32) % kWidth)};
  }
  void rescale();

  std::vector<Cell> cells_;
  double history_seconds_ = 0;
  // New intervals weigh ever more, which decays the old ones without touching every cell.
  double weight_ = 1;
  double weighted_seconds_ = 0;
};

}  // namespace hotkeyd
