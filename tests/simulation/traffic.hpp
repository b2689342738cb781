#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "window/interval_recorder.hpp"

namespace hotkeyd::simulation {

// GETs and SETs on one key, or on a family of keys, from `begin` until `end`.
struct Stream {
  std::string name;  // of the key; for a family, the prefix before the rank
  double rate = 0;
  double begin = 0;
  double end = HUGE_VAL;
  std::size_t keys = 1;
  double zipf_exponent = 0;
  std::uint32_t value_bytes = 64;
  double write_share = 0;
  double miss_ratio = 0;
  std::uint8_t client = 1;  // comes from 10.0.0.N

  // With a cycle, its requests come in a burst at the start of each. `rate` is still their mean.
  double cycle = 0;
  double burst = 0.001;  // in seconds

  [[nodiscard]] double requests_until(double time) const;
  [[nodiscard]] double rate_at(double time) const { return begin <= time && time < end ? rate : 0; }
  // Ranks count from 1.
  [[nodiscard]] std::string key(std::size_t rank) const;
  [[nodiscard]] double share_of(std::size_t rank) const;
  [[nodiscard]] double mean_bytes() const;  // of a request and its reply
};

struct Sampling {
  std::optional<std::uint32_t> period;  // without one, it follows the load as the agent's does
  std::uint32_t pipeline = 1;           // requests in a read
  bool mixed = true;                    // otherwise, all of a read belongs to one stream
};

// Turns streams into the weighted samples that capture would deliver. As in the kernel, one toss
// takes or leaves a few whole reads. Only those it takes are generated.
class Traffic {
 public:
  Traffic(std::vector<Stream> streams, Sampling sampling, std::uint64_t seed);

  void play(double from, double to, IntervalRecorder& recorder);

  [[nodiscard]] std::uint32_t period() const { return period_; }

 private:
  void send(const Stream& stream, IntervalRecorder& recorder);
  double uniform() { return std::uniform_real_distribution()(random_); }

  std::vector<Stream> streams_;
  Sampling sampling_;
  std::mt19937_64 random_;
  std::uint32_t period_ = 1;
  std::uint32_t draw_ = 0;
  double requests_due_ = 0;
};

}  // namespace hotkeyd::simulation
