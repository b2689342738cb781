#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "model/settings.hpp"

namespace hotkeyd {

// What load is measured in. The detector and every output go by the table below, so a new measure
// needs a row here, a reason that reads it, and samples that fill it.
enum Measure : std::uint8_t { kRequests, kBytes, kCpu };

struct MeasureRow {
  Measure measure;
  std::string_view name;
  std::string_view field;  // of its rate, in JSON; with "peak_" before it, also in the history
  std::string (*text)(double rate);
  double Thresholds::* threshold;
};

inline constexpr std::array kMeasures{
    MeasureRow{kRequests, "requests", "qps", [](double rate) { return format_count(rate) + "/s"; },
               &Thresholds::rate},
    MeasureRow{kBytes, "traffic", "bytes_per_second",
               [](double rate) { return format_bytes(rate) + "/s"; }, &Thresholds::bandwidth},
    MeasureRow{kCpu, "cpu", "cpu_share",
               [](double rate) { return format_percent(rate) + " of a core"; }, &Thresholds::cpu},
};

// A rate in each measure.
using Rates = std::array<double, kMeasures.size()>;

inline void raise_to(Rates& peaks, const Rates& rates) {
  for (const MeasureRow& row : kMeasures)
    peaks[row.measure] = std::max(peaks[row.measure], rates[row.measure]);
}

// What a request costs the main thread outside its command, until that has been measured.
inline constexpr double kUsualRequestSeconds = 5e-6;

// The largest share of a server's CPU or network that these rates take. It orders findings.
inline double harm_of(const Rates& rates, double request_seconds = kUsualRequestSeconds) {
  constexpr double kLinkBytesPerSecond = 1.25e9;
  return std::max(rates[kCpu] + (rates[kRequests] * request_seconds),
                  rates[kBytes] / kLinkBytesPerSecond);
}

// A total estimated from weighted samples. Without sampling the variance is 0.
struct Estimate {
  double value = 0;
  double variance = 0;

  // How many independent samples of equal weight would be as precise.
  [[nodiscard]] double effective_samples() const {
    return variance > 0 ? value * value / variance : HUGE_VAL;
  }

  // The square root of a Poisson count has a deviation of 1/2, even when the count is small.
  [[nodiscard]] double at_least(double deviations) const {
    if (value <= 0) return 0;
    const double part = std::max(0.0, 1 - (deviations / 2 / std::sqrt(effective_samples())));
    return value * part * part;
  }
};

// One subject's load over some time, in every measure.
struct Volume {
  std::array<Estimate, kMeasures.size()> amounts{};
  double reads = 0;  // those whose reply was seen
  double misses = 0;
  double stall_seconds = 0;  // the longest that one of its commands held the server

  Estimate& operator[](Measure measure) { return amounts[measure]; }
  const Estimate& operator[](Measure measure) const { return amounts[measure]; }

  [[nodiscard]] bool empty() const {
    return stall_seconds == 0 &&
           std::ranges::none_of(amounts, [](const Estimate& amount) { return amount.value > 0; });
  }

  void add(const Volume& other, double times = 1) {
    for (const MeasureRow& row : kMeasures) {
      amounts[row.measure].value += times * other[row.measure].value;
      amounts[row.measure].variance += times * other[row.measure].variance;
    }
    reads += times * other.reads;
    misses += times * other.misses;
    stall_seconds = std::max(stall_seconds, other.stall_seconds);
  }
};

}  // namespace hotkeyd
