#include "output/live/cpu_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/units.hpp"

namespace hotkeyd::live {
namespace {

constexpr std::string_view kLabel = " CPU      ";
constexpr double kNotableShare = 0.005;
constexpr std::size_t kNamedParts = 3;

// The last is for all the parts that are not named.
const char* fill_of(std::size_t rank) {
  static constexpr std::array kBlocks{"█", "▒", "░", "·"};
  static constexpr std::array kAscii{"#", "=", "+", "."};
  return (has_unicode() ? kBlocks : kAscii).at(std::min(rank, kNamedParts));
}

}  // namespace

Line cpu_bar(const CpuParts& parts, int width) {
  std::array<std::size_t, kCpuPartNames.size()> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t part) { return parts.at(part); });

  const int columns = std::min(width / 5, 40);
  int room = width - width_of(kLabel) - columns - 2;
  std::string bar;
  std::string legend;
  int filled = 0;
  double sum = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const double share = parts.at(order.at(rank));
    sum += share;
    for (; filled < std::lround(std::min(sum, 1.0) * columns); ++filled) bar += fill_of(rank);

    const std::string entry = fmt::format(" {} {} {} ", fill_of(rank),
                                          kCpuPartNames.at(order.at(rank)), format_percent(share));
    room -= width_of(entry);
    if (rank < kNamedParts && share >= kNotableShare && room >= -1) legend += entry;
  }
  if (!legend.empty()) legend.pop_back();
  return {{std::string(kLabel) + "[", Style::label},
          {bar.append(columns - filled, ' ')},
          {"]", Style::label},
          {legend}};
}

}  // namespace hotkeyd::live
