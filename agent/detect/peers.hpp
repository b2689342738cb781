#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/observation.hpp"
#include "model/settings.hpp"

namespace hotkeyd {

// The rates of the busiest keys, against which one key is an outlier or not.
class Peers {
 public:
  static constexpr std::size_t kCount = 100;

  struct Peer {
    std::uint64_t id;
    double rate;
  };

  Peers() = default;
  explicit Peers(std::vector<Peer> candidates, std::size_t count = kCount);

  // Under sampling, the busiest keys are partly the luckiest. Their lower bounds allow for that.
  static Peers busiest_of(const Observations& observations);
  // These same keys at another time, which is free of that luck.
  [[nodiscard]] Peers measured_in(const Observations& observations) const;

  // The rate that key `id` must exceed to stand out from the others.
  [[nodiscard]] double outlier_rate(std::uint64_t id, const Thresholds& thresholds) const;

 private:
  friend class AveragedPeers;

  std::vector<Peer> peers_;  // by rising rate
};

// The busiest keys of the last few intervals. Under heavy sampling, one interval holds a sample or
// none of a typical peer, which would put their median at zero.
class AveragedPeers {
 public:
  void add(const Observations& interval);
  [[nodiscard]] Peers busiest() const { return Peers(candidates_.peers_); }

 private:
  Peers candidates_;
  double intervals_ = 0;  // how many the rates are averaged over
};

}  // namespace hotkeyd
