#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "detect/evidence.hpp"
#include "detect/reasons.hpp"
#include "model/verdict.hpp"
#include "names/key_name.hpp"

namespace hotkeyd {

inline constexpr std::size_t kTicksKept = 5;
inline constexpr std::size_t kPeriodsToConfirm = 3;
inline constexpr std::size_t kLongestPeriod = 16;  // in intervals
inline constexpr std::size_t kIntervalsKept = kPeriodsToConfirm * kLongestPeriod;

// The server's recent ticks and intervals, which all its trackers share.
struct Timeline {
  Recent<ServerTraffic, kTicksKept> ticks;
  Recent<ServerTraffic, kIntervalsKept> intervals;
  WallTime now;
};

// A key that is near enough to a threshold to be followed, and its way from normal to hot and back.
class Tracker {
 public:
  explicit Tracker(KeyName key) : name(std::move(key)) {}

  void judge_tick(const Timeline& timeline, const Standards& standards);
  void judge_interval(const Timeline& timeline, const Standards& standards);

  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

  KeyName name;
  Recent<Volume, kTicksKept> ticks;
  Recent<Volume, kIntervalsKept> intervals;
  double interest = 0;  // its nearness to a threshold, fading

 private:
  [[nodiscard]] Evidence period(const Timeline& timeline, std::size_t index,
                                std::size_t length) const;
  [[nodiscard]] bool is_ever_near(const Timeline& timeline, const Thresholds& thresholds) const;
  [[nodiscard]] std::size_t confirming_length(Reason reason, const Timeline& timeline,
                                              const Standards& standards) const;
  [[nodiscard]] bool lingers(Reason reason, std::size_t length, const Timeline& timeline,
                             const Standards& standards) const;
  void stay_hot(const Timeline& timeline, const Thresholds& thresholds);

  Verdict verdict_;
  // For each reason, the length of the periods that confirmed it, or 0.
  std::array<std::size_t, kReasons.size()> lengths_{};
  WallTime last_sign_;  // of rising
};

}  // namespace hotkeyd
