#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace hotkeyd {

// Moves the `count` elements with the largest `weight` to the front, in no order, and returns them.
template <typename Element, typename Weight>
std::span<Element> heaviest(std::vector<Element>& elements, std::size_t count, Weight weight) {
  if (count >= elements.size()) return elements;
  std::ranges::nth_element(elements, elements.begin() + static_cast<std::ptrdiff_t>(count),
                           std::greater{}, weight);
  return std::span(elements).first(count);
}

// A heavy-hitter summary: Space-Saving, evicting half the table at a time, which spares every
// sample the upkeep of a heap.
//
// It is exact until it first fills. From then on a row's figures are lower bounds, short by at
// most error(), which stays below 2 * total load / capacity. So even load never looks like a peak.
//
// A Row has `id`, `head_start` and `load()`.
template <typename Row>
class TopTable {
 public:
  explicit TopTable(std::size_t capacity) : capacity_(capacity) {}

  [[nodiscard]] const Row* find(std::uint64_t id) const {
    const auto place = index_.find(id);
    return place == index_.end() ? nullptr : &rows_[place->second];
  }

  // `fill` completes a new row. `evicted` sees each row that makes way.
  template <typename Fill, typename Evicted>
  Row& at(std::uint64_t id, Fill fill, Evicted evicted) {
    if (rows_.size() == capacity_ && !index_.contains(id)) evict_half(evicted);
    const auto [place, added] = index_.try_emplace(id, static_cast<std::uint32_t>(rows_.size()));
    if (!added) return rows_[place->second];
    // Pages count only once touched, whereas doubling would leave each old copy on the heap.
    if (rows_.size() == kSmall) rows_.reserve(capacity_);
    Row& row = rows_.emplace_back();
    row.id = id;
    row.head_start = error_;  // it may have had this much before it was last evicted
    fill(row);
    return row;
  }

  template <typename Fill>
  Row& at(std::uint64_t id, Fill fill) {
    return at(id, fill, [](const Row&) {});
  }

  [[nodiscard]] std::span<Row> rows() { return rows_; }
  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  [[nodiscard]] double error() const { return error_; }

  // Keeps its memory for the next round, unless the load has fallen.
  void clear() {
    most_rows_ = std::max(most_rows_, rows_.size());
    if (most_rows_ > kSmall && rows_.size() < most_rows_ / 4) {
      *this = TopTable(capacity_);
      return;
    }
    rows_.clear();
    index_.erase(index_.begin(), index_.end());
    error_ = 0;
  }

 private:
  static constexpr std::size_t kSmall = 256;

  template <typename Evicted>
  void evict_half(Evicted& evicted) {
    const auto priority = [](const Row& row) { return row.head_start + row.load(); };
    std::vector<double> priorities;
    priorities.reserve(rows_.size());
    for (const Row& row : rows_) priorities.push_back(priority(row));
    error_ = priorities[heaviest(priorities, capacity_ / 2, std::identity{}).size()];
    std::erase_if(rows_, [&](Row& row) {
      if (priority(row) > error_) return false;
      evicted(row);
      return true;
    });
    index_.erase(index_.begin(), index_.end());
    for (std::uint32_t place = 0; place < rows_.size(); ++place) index_[rows_[place].id] = place;
  }

  std::size_t capacity_;
  std::size_t most_rows_ = 0;  // at the end of a round
  std::vector<Row> rows_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> index_;
  double error_ = 0;
};

}  // namespace hotkeyd
