#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace hotkeyd::bench {

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

// The standard error of a series' median. Neighbours in time share their noise, so it comes from
// the spread between the medians of consecutive blocks.
inline double median_error(const std::vector<double>& series) {
  const std::size_t blocks = std::min<std::size_t>(10, series.size());
  const auto edge = [&](std::size_t block) {
    return series.begin() + block * series.size() / blocks;
  };
  std::vector<double> medians(blocks);
  for (std::size_t block = 0; block < blocks; ++block) {
    medians[block] = median({edge(block), edge(block + 1)});
  }
  const double mean = std::reduce(medians.begin(), medians.end()) / blocks;
  double squares = 0;
  for (const double value : medians) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (blocks - 1) / blocks);
}

}  // namespace hotkeyd::bench
