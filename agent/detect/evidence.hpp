#pragma once

#include <array>
#include <cstddef>

#include "model/observation.hpp"

namespace hotkeyd {

struct Interval {
  double seconds = 0;
  double all_accesses = 0;
};

// One key's traffic over a stretch of time.
struct Evidence {
  Measure measure;
  double seconds = 0;
  double all_accesses = 0;  // of the whole server

  void add(const Measure& more, const Interval& interval) {
    measure.add(more);
    seconds += interval.seconds;
    all_accesses += interval.all_accesses;
  }

  [[nodiscard]] double per_second(double amount) const {
    return seconds > 0 ? amount / seconds : 0;
  }
  [[nodiscard]] double rate() const { return per_second(measure.count.value); }
  [[nodiscard]] double bandwidth() const { return per_second(measure.bytes.value); }
  [[nodiscard]] double miss_ratio() const {
    return measure.reads > 0 ? measure.misses / measure.reads : 0;
  }
};

// The last few ticks or slots of something. What came before them reads as zero.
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

// Sums `count` ticks or slots, from the one that is `age` old backwards.
template <std::size_t Length>
Evidence gather(const Recent<Measure, Length>& measures, const Recent<Interval, Length>& intervals,
                std::size_t age, std::size_t count) {
  Evidence evidence;
  for (std::size_t i = age; i < age + count && i < Length; ++i)
    evidence.add(measures[i], intervals[i]);
  return evidence;
}

}  // namespace hotkeyd
