#pragma once

#include <array>
#include <cstddef>

#include "model/observation.hpp"

namespace hotkeyd {

struct ServerTraffic {
  double seconds = 0;
  double all_accesses = 0;
};

// One key's traffic over a stretch of time.
struct Evidence {
  Volume volume;
  double seconds = 0;
  double all_accesses = 0;  // of the whole server

  void add(const Volume& more, const ServerTraffic& interval) {
    volume.add(more);
    seconds += interval.seconds;
    all_accesses += interval.all_accesses;
  }

  [[nodiscard]] double per_second(double amount) const {
    return seconds > 0 ? amount / seconds : 0;
  }
  [[nodiscard]] double rate() const { return per_second(volume.count.value); }
  [[nodiscard]] double bandwidth() const { return per_second(volume.bytes.value); }
  [[nodiscard]] double miss_ratio() const {
    return volume.reads > 0 ? volume.misses / volume.reads : 0;
  }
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

// Sums `count` ticks or intervals, from the one that is `age` old backwards.
template <std::size_t Length>
Evidence gather(const Recent<Volume, Length>& measures,
                const Recent<ServerTraffic, Length>& intervals, std::size_t age,
                std::size_t count) {
  Evidence evidence;
  for (std::size_t i = age; i < age + count && i < Length; ++i)
    evidence.add(measures[i], intervals[i]);
  return evidence;
}

}  // namespace hotkeyd
