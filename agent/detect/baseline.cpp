#include "detect/baseline.hpp"

#include <algorithm>
#include <cmath>

namespace hotkeyd {
namespace {

constexpr double kHalfLifeSeconds = 600;
constexpr double kLeastHistorySeconds = 60;

}  // namespace

void Baseline::add(const Observations& interval) {
  if (interval.conditions.accesses <= 0) return;  // an idle server says nothing about shares
  cells_.resize(2 * kWidth);
  const double seconds = std::min(interval.conditions.seconds, kHalfLifeSeconds);
  history_seconds_ += seconds;
  weight_ *= std::exp2(seconds / kHalfLifeSeconds);
  if (weight_ > 1024) rescale();
  weighted_seconds_ += weight_ * seconds;
  for (const Observation& key : interval.subjects) {
    const double count = weight_ * key.volume[kRequests].value;
    for (const std::size_t index : cells_of(key.tally->name.id)) {
      cells_[index].share_seconds +=
          static_cast<float>(count / interval.conditions.accesses * seconds);
      cells_[index].count += static_cast<float>(count);
    }
  }
}

void Baseline::rescale() {
  for (Cell& cell : cells_) {
    cell.share_seconds /= static_cast<float>(weight_);
    cell.count /= static_cast<float>(weight_);
  }
  weighted_seconds_ /= weight_;
  weight_ = 1;
}

std::optional<Baseline::Usual> Baseline::usual(std::uint64_t id) const {
  if (history_seconds_ < kLeastHistorySeconds) return std::nullopt;
  const auto [first, second] = cells_of(id);
  return Usual{
      std::min(cells_[first].share_seconds, cells_[second].share_seconds) / weighted_seconds_,
      std::min(cells_[first].count, cells_[second].count) / weighted_seconds_};
}

}  // namespace hotkeyd
