#include "base/units.hpp"

#include <fmt/core.h>

#include <array>
#include <cstddef>
#include <string_view>

namespace hotkeyd {
namespace {

std::string scaled(double value, const std::array<std::string_view, 5>& units) {
  std::size_t unit = 0;
  // From 999.5 on, three digits would round to 1,000.
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  if (value > 0 && value < 0.01) return fmt::format("<0.01{}", units.at(unit));
  return fmt::format("{:.{}g}{}", value, value < 1 ? 2 : 3, units.at(unit));
}

}  // namespace

std::string format_count(double count) { return scaled(count, {"", "k", "M", "G", "T"}); }

std::string format_bytes(double bytes) { return scaled(bytes, {" B", " kB", " MB", " GB", " TB"}); }

std::string format_seconds(double seconds) {
  if (seconds >= 999.5) return fmt::format("{:.0f} s", seconds);
  return scaled(seconds * 1e9, {" ns", " us", " ms", " s"});
}

std::string format_percent(double share) {
  // "0%" and "100%" are claims, so rounding never makes them.
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  const double percent = share * 100;
  if (percent < 10) return fmt::format("{:.{}g}%", percent, percent < 1 ? 1 : 2);
  return fmt::format("{:.{}f}%", percent, percent > 99 && percent < 100 ? 1 : 0);
}

}  // namespace hotkeyd
