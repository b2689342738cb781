#pragma once

#include <array>
#include <cstddef>

#include "base/time.hpp"
#include "model/observation.hpp"

namespace hotkeyd {

// One subject's load over a stretch of time.
struct Evidence {
  Volume volume;
  double seconds = 0;
  double all_accesses = 0;  // of the whole server

  void add(const Volume& more, const Conditions& conditions) {
    volume.add(more);
    seconds += conditions.seconds;
    all_accesses += conditions.accesses;
  }

  [[nodiscard]] double per_second(double amount) const { return ratio(amount, seconds); }
  [[nodiscard]] double rate(Measure measure) const { return per_second(volume[measure].value); }
  [[nodiscard]] Rates rates() const {
    Rates rates{};
    for (const MeasureRow& row : kMeasures) rates[row.measure] = rate(row.measure);
    return rates;
  }
  [[nodiscard]] double miss_ratio() const { return ratio(volume.misses, volume.reads); }
};

// The last few ticks or intervals of something. What came before them reads as zero.
template <typename Value, std::size_t Length>
class Recent {
 public:
  Value& advance() {
    newest_ = (newest_ + 1) % Length;
    return values_[newest_] = Value{};
  }
  Value& newest() { return values_[newest_]; }
  const Value& operator[](std::size_t age) const {
    return values_[(newest_ + Length - age) % Length];
  }

 private:
  std::array<Value, Length> values_{};
  std::size_t newest_ = 0;
};

inline constexpr std::size_t kTicksKept = 5;
inline constexpr std::size_t kIntervalsKept = 48;

// The server's recent ticks and intervals, which all its trackers share.
struct Timeline {
  Recent<Conditions, kTicksKept> ticks;
  Recent<Conditions, kIntervalsKept> intervals;
  WallTime start;  // of watching
  WallTime now;
};

// One subject's recent intervals, beside the server's.
struct Past {
  const Recent<Volume, kIntervalsKept>& volumes;
  const Timeline& timeline;

  // Sums `count` intervals, from the one that is `age` old backwards.
  [[nodiscard]] Evidence sum(std::size_t age, std::size_t count = 1) const {
    Evidence evidence;
    for (std::size_t i = age; i < age + count && i < kIntervalsKept; ++i)
      evidence.add(volumes[i], timeline.intervals[i]);
    return evidence;
  }

  // When the interval that is `age` old began.
  [[nodiscard]] WallTime start_of(std::size_t age) const {
    return earlier_by(timeline.now, sum(0, age + 1).seconds);
  }
};

}  // namespace hotkeyd
