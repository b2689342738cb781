#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "app/analysis.hpp"
#include "simulation/traffic.hpp"

namespace hotkeyd::simulation {

// Simulated time is in seconds from the start.
double seconds_of(WallTime time);

// Drives one server's Analysis with generated traffic, tick by tick as the agent does.
class Simulation {
 public:
  explicit Simulation(std::vector<Stream> streams, Sampling sampling = {}, std::uint64_t seed = 1,
                      const Settings& settings = {});

  // `watch` sees each interval's samples, just before the detector judges them.
  void run_until(double time, const std::function<void(const Summary&)>& watch = {});

  // No sample comes in that time.
  enum class Trouble : std::uint8_t { none, pause, stall, unparsed };
  void suffer(Trouble trouble, double until);
  void exit();
  ServerFacts& facts() { return analysis_.facts(); }

  [[nodiscard]] double now() const;
  [[nodiscard]] std::uint32_t period() const { return traffic_.period(); }
  [[nodiscard]] ServerView view() const { return analysis_.view(); }
  [[nodiscard]] const std::vector<Change>& changes() const { return changes_; }
  // When the key first went to that state.
  [[nodiscard]] std::optional<double> first(std::string_view key, State state) const;

 private:
  Traffic traffic_;
  Analysis analysis_;
  WallTime now_;
  Trouble trouble_ = Trouble::none;
  double stuck_seconds_ = 0;
  std::vector<Change> changes_;
};

}  // namespace hotkeyd::simulation
