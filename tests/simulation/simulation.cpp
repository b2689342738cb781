#include "simulation/simulation.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace hotkeyd::simulation {

double seconds_of(WallTime time) {
  return std::chrono::duration<double>(time.time_since_epoch()).count();
}

Simulation::Simulation(std::vector<Stream> streams, Sampling sampling, std::uint64_t seed,
                       const Settings& settings)
    : traffic_(std::move(streams), sampling, seed), analysis_("6379", settings) {}

double Simulation::now() const { return seconds_of(now_); }

void Simulation::run_until(double time, const std::function<void(const Summary&)>& watch) {
  while (now() < time) {
    const double from = now();
    now_ += kTick;
    traffic_.play(from, now(), analysis_.recorder());
    std::ranges::move(analysis_.end_tick(now() - from, 0, now_), std::back_inserter(changes_));
    if ((now_.time_since_epoch() % kInterval).count() != 0) continue;
    if (watch) watch(analysis_.recorder().interval());
    std::ranges::move(analysis_.end_interval(now_), std::back_inserter(changes_));
  }
}

std::optional<double> Simulation::first(std::string_view key, Heat heat) const {
  for (const Change& change : changes_)
    if (change.to == heat && change.key.name.head == key) return seconds_of(change.at);
  return std::nullopt;
}

}  // namespace hotkeyd::simulation
