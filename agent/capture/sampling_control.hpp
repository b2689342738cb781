#pragma once

#include <cstdint>

namespace hotkeyd {

// Chooses one server's sampling period so that the hooks stay within their share of its CPU time.
class SamplingControl {
 public:
  static constexpr std::uint32_t kLongestPeriod = 65'536;

  // What happened since the last update, under the period that it returned.
  struct Usage {
    double seconds = 0;
    double server_cpu_seconds = 0;
    double hook_seconds = 0;  // in sampled calls
    double samples = 0;
    double reads = 0;  // sampled ones
  };

  // `samples_per_second` is this server's part of what the agent can afford to take in.
  std::uint32_t update(const Usage& usage, double samples_per_second);

  [[nodiscard]] std::uint32_t period() const { return period_; }
  [[nodiscard]] std::uint16_t reads_per_draw() const;
  // Samples a second, were every request taken.
  [[nodiscard]] double demand() const { return demand_; }

 private:
  std::uint32_t period_ = 1;
  bool updated_ = false;
  double full_cost_ = 0;  // in cores, were every request taken
  double server_cpu_ = 0;
  double demand_ = 0;
  double reads_ = 0;  // a second, sampled or not
  double overdraft_seconds_ = 0;
};

}  // namespace hotkeyd
