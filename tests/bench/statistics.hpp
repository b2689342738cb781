#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace hotkeyd::bench {

inline double quantile(std::vector<double> values, double share) {
  const auto place = values.begin() + std::lround(share * (values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

// The standard error of a statistic of a series. Neighbours in time share their noise, so it comes
// from the spread of that statistic between consecutive blocks.
template <typename Item>
double standard_error(const std::vector<Item>& series, const auto& statistic) {
  const std::size_t blocks = std::min<std::size_t>(10, series.size());
  const auto edge = [&](std::size_t block) {
    return series.begin() + block * series.size() / blocks;
  };
  std::vector<double> values(blocks);
  for (std::size_t block = 0; block < blocks; ++block) {
    values[block] = statistic(std::vector<Item>(edge(block), edge(block + 1)));
  }
  const double mean = std::reduce(values.begin(), values.end()) / blocks;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (blocks - 1) / blocks);
}

}  // namespace hotkeyd::bench
