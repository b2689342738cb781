// Before-and-after runs wander by 10% on a shared machine. Two servers that take turns on one core
// every few milliseconds meet the same noise, so the ratio of their costs holds still.

#include <fmt/core.h>

#include <utility>

#include "experiments.hpp"
#include "load.hpp"
#include "statistics.hpp"

namespace hotkeyd::bench {
namespace {

constexpr std::chrono::milliseconds kBurst{5};

struct Rounds {
  std::vector<double> ratios;  // the watched server's CPU per command over its twin's
  std::vector<double> twin_microseconds;
  std::vector<double> twin_busy;  // its CPU time over the length of its burst
};

class Pair {
 public:
  Pair(const Server& watched, const Server& twin, const Workload& workload)
      : watched_{watched, {watched, workload}}, twin_{twin, {twin, workload}} {}

  Rounds alternate(Seconds length) {
    Rounds rounds;
    const auto end = Clock::now() + length;
    watched_.burst();
    twin_.burst();
    do {
      const Cost watched = watched_.burst();
      const Cost twin = twin_.burst();
      rounds.ratios.push_back(watched.per_command / twin.per_command);
      rounds.twin_microseconds.push_back(twin.per_command * 1e6);
      rounds.twin_busy.push_back(twin.busy);
    } while (Clock::now() < end);
    return rounds;
  }

 private:
  struct Cost {
    double per_command;
    double busy;
  };

  struct Side {
    // Runs a burst and returns the cost of the one before. Only by now has the server finished
    // all the work for that one and gone to sleep, which makes its CPU clock exact.
    Cost burst() {
      const Seconds before = std::exchange(cpu_time, server.process().cpu_time());
      const Cost cost{(cpu_time - before).count() / commands, (cpu_time - before) / length};
      const auto started = Clock::now();
      commands = load.run(kBurst);
      length = Clock::now() - started;
      return cost;
    }

    const Server& server;
    Load load;
    Seconds cpu_time{};
    Seconds length = kBurst;
    std::uint64_t commands = 1;
  };

  Side watched_;
  Side twin_;
};

struct Watched {
  Rounds rounds;
  std::string agent_cells = "| | |";
};

Watched alternate_watched(const Plan& plan, const Watcher& watcher, const Server& server,
                          Pair& pair) {
  if (!watcher.agent_options) {
    const auto watching = watcher.start(server);
    pair.alternate(plan.settle);
    return {pair.alternate(plan.measure)};
  }
  Agent agent(plan.agent_program, *watcher.agent_options, server);
  pair.alternate(plan.settle);
  Rounds rounds;
  const double cpu = agent.cpu_share_during([&] { rounds = pair.alternate(plan.measure); });
  const AgentReport report = agent.stop();
  return {rounds,
          fmt::format("{:.2f}% | {:.1f} MiB | {:.4f} | {:.0f}", 100 * cpu,
                      report.peak_resident_mebibytes, report.sample_ratio, report.lost_samples)};
}

void print_row(const Watcher& watcher, const Workload& workload, const Watched& watched,
               const std::vector<double>& unwatched) {
  const Rounds& rounds = watched.rounds;
  const double ratio = median(rounds.ratios) / median(unwatched);
  const double error = ratio * std::hypot(median_error(rounds.ratios) / median(rounds.ratios),
                                          median_error(unwatched) / median(unwatched));
  fmt::print("| {} | {} | {:+.2f}% | ±{:.2f}% | {:.2f} µs | {:.0f}% | {} |\n", watcher.title,
             workload.depth, 100 * (ratio - 1), 200 * error, median(rounds.twin_microseconds),
             100 * median(rounds.twin_busy), watched.agent_cells);
}

}  // namespace

void measure_overhead(const Plan& plan, const Server& watched, const Server& twin) {
  fmt::print(
      "\n## Redis's extra CPU per command\n\n"
      "Noise is two standard errors. The watched server has its core half of the time. The sample\n"
      "ratio and lost samples cover the agent's whole run, settling included.\n\n"
      "| Watcher | Pipeline | Extra CPU | Noise | Unwatched command | Redis busy in a burst "
      "| Agent CPU | Agent peak memory | Sample ratio | Lost samples |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const Workload& workload : plan.workloads) {
    Pair pair(watched, twin, workload);
    pair.alternate(plan.settle / 3);
    // The unwatched ratio is taken on both sides of each watcher, which cancels a slow drift.
    std::vector<double> before = pair.alternate(plan.measure / 2).ratios;
    for (const Watcher& watcher : plan.watchers) {
      const Watched result = alternate_watched(plan, watcher, watched, pair);
      const std::vector<double> after = pair.alternate(plan.measure / 2).ratios;
      before.insert(before.end(), after.begin(), after.end());
      print_row(watcher, workload, result, before);
      before = after;
    }
  }
}

}  // namespace hotkeyd::bench
