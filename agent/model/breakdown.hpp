#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include "model/traffic.hpp"

namespace hotkeyd {

inline void sort_by_count(std::vector<Part>& parts) {
  std::ranges::sort(parts, [](const Part& a, const Part& b) {
    return a.count != b.count ? a.count > b.count : a.name < b.name;
  });
}

// How one key's accesses divide among commands or clients. Most keys have one of each, and that
// takes no allocation. Past kMostParts, the smallest part makes way, as in Space-Saving.
template <typename Label>
class Breakdown {
 public:
  static constexpr std::size_t kMostParts = 16;

  template <typename LabelLike>
  void add(const LabelLike& label, double count) {
    for (Entry& entry : entries_) {
      if (entry.label != label) continue;
      entry.count += count;
      return;
    }
    if (entries_.size() < kMostParts) {
      entries_.push_back({Label(label), count, 0});
      return;
    }
    Entry& smallest = *std::ranges::min_element(entries_, {}, &Entry::priority);
    smallest = {Label(label), count, smallest.priority()};
  }

  void merge(const Breakdown& other) {
    for (const Entry& entry : other.entries_) add(entry.label, entry.count);
  }

  template <typename Name>
  [[nodiscard]] std::vector<Part> parts(double scale, Name name) const {
    std::vector<Part> parts;
    for (const Entry& entry : entries_)
      parts.push_back({std::invoke(name, entry.label), entry.count * scale});
    sort_by_count(parts);
    return parts;
  }

  // The largest first.
  [[nodiscard]] std::vector<Label> labels() const {
    auto sorted = entries_;
    std::ranges::stable_sort(sorted, std::greater{}, &Entry::count);
    std::vector<Label> labels;
    for (const Entry& entry : sorted) labels.push_back(entry.label);
    return labels;
  }

 private:
  struct Entry {
    Label label;
    double count;
    double head_start;
    [[nodiscard]] double priority() const { return count + head_start; }
  };

  absl::InlinedVector<Entry, 1> entries_;
};

}  // namespace hotkeyd
