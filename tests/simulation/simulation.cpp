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
    Vitals vitals{.seconds = now() - from};
    if (trouble_ == Trouble::none) traffic_.play(from, now(), analysis_.recorder());
    if (trouble_ == Trouble::pause)
      analysis_.recorder().take_blindness(0, {.paused_seconds = vitals.seconds});
    if (trouble_ == Trouble::unparsed)
      analysis_.recorder().take_blindness(0, {.unparsed_bytes = 1'000'000});
    stuck_seconds_ = trouble_ == Trouble::stall ? stuck_seconds_ + vitals.seconds : 0;
    vitals.stuck_seconds = stuck_seconds_;
    vitals.sample_weight = traffic_.period();
    std::ranges::move(analysis_.end_tick(vitals, now_), std::back_inserter(changes_));
    if ((now_.time_since_epoch() % kInterval).count() != 0) continue;
    if (watch) watch(analysis_.recorder().interval());
    std::ranges::move(analysis_.end_interval(now_), std::back_inserter(changes_));
  }
}

void Simulation::suffer(Trouble trouble, double until) {
  trouble_ = trouble;
  run_until(until);
  trouble_ = Trouble::none;
}

void Simulation::exit() {
  std::ranges::move(analysis_.take_exit(now_), std::back_inserter(changes_));
}

std::optional<double> Simulation::first(std::string_view key, State state) const {
  for (const Change& change : changes_)
    if (change.spell->state == state && change.spell->name.head == key)
      return seconds_of(change.at);
  return std::nullopt;
}

}  // namespace hotkeyd::simulation
