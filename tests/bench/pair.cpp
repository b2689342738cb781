#include "pair.hpp"

#include <utility>

#include "statistics.hpp"

namespace hotkeyd::bench {
namespace {

constexpr std::chrono::milliseconds kBurst{5};

}  // namespace

double median_of(const Rounds& rounds, double (*figure)(const Round&)) {
  std::vector<double> figures(rounds.size());
  std::ranges::transform(rounds, figures.begin(), figure);
  return median(figures);
}

double ratio_of_sums(const Rounds& rounds) {
  const auto per_command = [&](Cost Round::* side) {
    Cost sum;
    for (const Round& round : rounds) {
      sum.cpu_seconds += (round.*side).cpu_seconds;
      sum.commands += (round.*side).commands;
    }
    return sum.per_command();
  };
  return per_command(&Round::watched) / per_command(&Round::twin);
}

Rounds Pair::alternate(Seconds length) {
  Rounds rounds;
  const auto end = Clock::now() + length;
  watched_.burst();
  twin_.burst();
  watched_.load.take_round_trip_seconds();
  twin_.load.take_round_trip_seconds();
  do {
    rounds.push_back({watched_.burst(), twin_.burst()});
  } while (Clock::now() < end);
  return rounds;
}

// Runs a burst and returns the cost of the one before. Only by now has the server finished all the
// work for that one and gone to sleep, which makes its CPU clock exact.
Cost Pair::Side::burst() {
  const Seconds before = std::exchange(cpu_time, server.process().cpu_time());
  const Cost cost{(cpu_time - before).count(), static_cast<double>(commands)};
  commands = load.run(kBurst);
  return cost;
}

}  // namespace hotkeyd::bench
