#pragma once

#include <cstdint>

namespace hotkeyd {

// What one server may send the agent. It holds the agent to under 2% of a core.
inline constexpr double kMostSamplesPerSecond = 8'000;

struct SamplingRate {
  static constexpr std::uint32_t kLongestPeriod = 65'536;

  std::uint32_t period = 1;    // one read in so many is parsed
  std::uint32_t thinning = 1;  // one of its requests in so many is kept
  std::uint16_t reads_per_draw = 1;

  // The hooks can afford one read in `for_hooks`, and the agent one request in `for_agent`.
  static SamplingRate choose(double reads_per_second, double for_hooks, double for_agent);

  [[nodiscard]] std::uint32_t weight() const { return period * thinning; }
};

// Chooses one server's sampling rate so that the hooks stay within their share of its CPU time.
class SamplingControl {
 public:
  // What happened since the last update, under the rate that it chose.
  struct Usage {
    double seconds = 0;
    double server_cpu_seconds = 0;
    double hook_seconds = 0;  // in sampled calls
    double samples = 0;
    double reads = 0;  // sampled ones
  };

  // `samples_per_second` is this server's part of what the agent can afford to take in.
  void update(const Usage& usage, double samples_per_second);

  [[nodiscard]] const SamplingRate& rate() const { return rate_; }
  // Samples a second, were every request taken.
  [[nodiscard]] double demand() const { return demand_; }

 private:
  SamplingRate rate_;
  bool updated_ = false;
  double full_cost_ = 0;  // in cores, were every read parsed
  double server_cpu_ = 0;
  double demand_ = 0;
  double reads_ = 0;  // a second, sampled or not
  double overdraft_seconds_ = 0;
};

}  // namespace hotkeyd
