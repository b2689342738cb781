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

struct Cost {
  double cpu_seconds = 0;
  double commands = 0;
  double busy = 0;  // the CPU time over the length of the burst

  double per_command() const { return cpu_seconds / commands; }
};

struct Round {
  Cost watched;
  Cost twin;
};
using Rounds = std::vector<Round>;

double median_of(const Rounds& rounds, double (*figure)(const Round&)) {
  std::vector<double> figures(rounds.size());
  std::ranges::transform(rounds, figures.begin(), figure);
  return median(figures);
}

// Two estimates of the watched server's CPU per command over its twin's. The median shrugs off
// noise, but would also hide a cost that falls on only a few rounds.
double median_of_ratios(const Rounds& rounds) {
  return median_of(rounds, [](const Round& round) {
    return round.watched.per_command() / round.twin.per_command();
  });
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
      rounds.push_back({watched_.burst(), twin_.burst()});
    } while (Clock::now() < end);
    return rounds;
  }

 private:
  struct Side {
    // Runs a burst and returns the cost of the one before. Only by now has the server finished
    // all the work for that one and gone to sleep, which makes its CPU clock exact.
    Cost burst() {
      const Seconds before = std::exchange(cpu_time, server.process().cpu_time());
      const Cost cost{(cpu_time - before).count(), static_cast<double>(commands),
                      (cpu_time - before) / length};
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
  const Seconds length = plan.measure * (watcher.costs_in_bursts ? kLongerForBursts : 1);
  Rounds rounds;
  const double cpu = agent.cpu_share_during([&] { rounds = pair.alternate(length); });
  const AgentReport report = agent.stop();
  return {rounds,
          fmt::format("{:.2f}% | {:.1f} MiB | {:.4f} | {:.0f}", 100 * cpu,
                      report.peak_resident_mebibytes, report.sample_ratio, report.lost_samples)};
}

void print_row(const Watcher& watcher, const Workload& workload, const Watched& watched,
               const Rounds& unwatched) {
  const Rounds& rounds = watched.rounds;
  const auto estimate = watcher.costs_in_bursts ? ratio_of_sums : median_of_ratios;
  const double ratio = estimate(rounds) / estimate(unwatched);
  const double error =
      ratio * std::hypot(standard_error(rounds, estimate) / estimate(rounds),
                         standard_error(unwatched, estimate) / estimate(unwatched));
  fmt::print("| {}{} | {} | {:+.2f}% | ±{:.2f}% | {:.2f} µs | {:.0f}% | {} |\n", watcher.title,
             watcher.costs_in_bursts ? " (by sums)" : "", workload.depth, 100 * (ratio - 1),
             200 * error,
             1e6 * median_of(rounds, [](const Round& round) { return round.twin.per_command(); }),
             100 * median_of(rounds, [](const Round& round) { return round.twin.busy; }),
             watched.agent_cells);
}

// The rows of the watchers that belong to this workload's transport.
void measure_rows(const Plan& plan, const Workload& workload, const Server& watched,
                  const Server& twin) {
  std::vector<Watcher> watchers = plan.watchers;
  std::erase_if(watchers, [&](const Watcher& one) { return one.transport != workload.transport; });
  if (watchers.empty()) return;
  Pair pair(watched, twin, workload);
  pair.alternate(plan.settle / 3);
  // The unwatched ratio is taken on both sides of each watcher, which cancels a slow drift.
  Rounds before = pair.alternate(plan.measure / 2);
  for (const Watcher& watcher : watchers) {
    const Watched result = alternate_watched(plan, watcher, watched, pair);
    const Rounds after = pair.alternate(plan.measure / 2);
    before.insert(before.end(), after.begin(), after.end());
    print_row(watcher, workload, result, before);
    before = after;
  }
}

}  // namespace

void measure_overhead(const Plan& plan, const Server& watched, const Server& twin) {
  fmt::print(
      "\n## Redis's extra CPU per command\n\n"
      "Noise is two standard errors. The watched server has its core half of the time. The sample\n"
      "ratio and lost samples cover the agent's whole run, settling included. Extra CPU is a\n"
      "median over 5 ms bursts. \"By sums\" marks a cost that comes and goes: there it is summed "
      "CPU\n"
      "time over summed commands, in a run {} times as long.\n\n"
      "| Watcher | Pipeline | Extra CPU | Noise | Unwatched command | Redis busy in a burst "
      "| Agent CPU | Agent peak memory | Sample ratio | Lost samples |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n",
      kLongerForBursts);
  for (Workload workload : plan.workloads) {
    for (const Transport transport : {Transport::tcp, Transport::tls}) {
      workload.transport = transport;
      measure_rows(plan, workload, watched, twin);
    }
  }
}

}  // namespace hotkeyd::bench
