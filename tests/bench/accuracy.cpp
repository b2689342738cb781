#include <fmt/core.h>

#include "experiments.hpp"
#include "load.hpp"

namespace hotkeyd::bench {
namespace {

constexpr std::size_t kPlantedOneIn = 50;
constexpr Seconds kLength{10};

void measure_cell(const Plan& plan, const Watcher& watcher, const Server& server,
                  Workload workload) {
  workload.transport = watcher.transport;
  // The key appears only once the sampler has settled, so no exact start flatters its count.
  Load settling(server, workload);
  workload.planted_one_in = kPlantedOneIn;
  Load planted(server, workload);

  Agent agent(plan.agent_program, *watcher.agent_options, server);
  // A watcher that works in bursts would miss the key until the next, which is delay and not error.
  if (!watcher.costs_in_bursts) settling.run(plan.settle);
  const Seconds length = kLength * (watcher.costs_in_bursts ? kLongerForBursts : 1);
  std::uint64_t commands = 0;
  const Seconds server_before = server.process().cpu_time();
  const double cpu = agent.cpu_share_during([&] { commands = planted.run(length); });
  const double busy = (server.process().cpu_time() - server_before) / length;
  AgentReport report = agent.stop();

  const double sent = static_cast<double>(commands) / kPlantedOneIn;
  const double counted = report.counts[workload.planted_key()];
  fmt::print(
      "| {} | {} | {:.0f} | {:.0f}% | {:.0f} | {:.0f} | {:+.1f}% | {:.2f}% | {:.1f} MiB | {:.4f} "
      "| {:.0f} |\n",
      watcher.title, workload.depth, commands / length.count(), 100 * busy, sent, counted,
      100 * (counted / sent - 1), 100 * cpu, report.peak_resident_mebibytes, report.sample_ratio,
      report.lost_samples);
}

}  // namespace

void measure_accuracy(const Plan& plan, const Server& watched) {
  fmt::print(
      "\n## A key with 2% of the traffic, over 10 s of saturation\n\n"
      "Without `--tls`, a key of TLS clients is not counted at all. With it, the run is {} times\n"
      "as long and has the key from the start, so the wait for the next look is left out.\n\n"
      "| Watcher | Pipeline | Commands a second | Redis busy | Sent | Counted | Error "
      "| Agent CPU | Agent peak memory | Sample ratio | Lost samples |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n",
      kLongerForBursts);
  for (const Workload& workload : plan.workloads) {
    for (const Watcher& watcher : plan.watchers) {
      if (watcher.agent_options) measure_cell(plan, watcher, watched, workload);
    }
  }
}

}  // namespace hotkeyd::bench
