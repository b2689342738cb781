#include <fmt/core.h>

#include <optional>
#include <tuple>

#include "experiments.hpp"
#include "pair.hpp"
#include "statistics.hpp"

namespace hotkeyd::bench {
namespace {

constexpr Seconds kSettle{0.7};  // for the sampler to find its rate
constexpr int kLongerForBursts = 3;
constexpr int kShorterForPeers = 4;

// Filling two servers takes seconds, so cells that need the same data share them.
class Servers {
 public:
  explicit Servers(const Plan& plan) : plan_(plan) {}

  std::pair<const Server&, const Server&> holding(const Workload& workload) {
    const Data data{workload.key_size, workload.value_size, workload.io_threads};
    if (!watched_ || !twin_ || data != data_) {
      data_ = data;
      watched_.emplace(plan_.redis_program, workload, plan_.server_core, &certificate_);
      twin_.emplace(plan_.redis_program, workload, plan_.server_core, &certificate_);
    }
    return {*watched_, *twin_};
  }

 private:
  using Data = std::tuple<std::size_t, std::size_t, std::size_t>;

  const Plan& plan_;
  Certificate certificate_;
  Data data_;
  std::optional<Server> watched_;
  std::optional<Server> twin_;
};

struct AgentRun {
  Rounds rounds;
  double p99_ratio = 0;
  double calls_per_command = 0;
  double cpu_share = 0;  // at saturation
  double planted = 0;
  AgentReport report;
};

AgentRun run_agent(const Plan& plan, const Cell& cell, const Server& server, Pair& pair) {
  const Seconds length = plan.measure * (cell.costs_in_bursts() ? kLongerForBursts : 1);
  Load& load = pair.watched_load();
  AgentRun run;
  Agent agent(plan.agent_program, cell.agent_options, server);
  load.take_planted();
  load.run(kSettle);
  const double calls_before = server.socket_calls();
  double commands = 0;
  run.cpu_share = agent.cpu_share_during([&] { commands = load.run(length / 2); });
  run.calls_per_command = (server.socket_calls() - calls_before) / commands;

  pair.alternate(kSettle);
  run.rounds = pair.alternate(length);
  run.p99_ratio = quantile(load.take_round_trip_seconds(), 0.99) /
                  quantile(pair.twin_load().take_round_trip_seconds(), 0.99);
  run.planted = load.take_planted();
  run.report = agent.stop();
  return run;
}

std::string agent_columns(const Cell& cell, const AgentRun& run, const Rounds& unwatched,
                          const EntryCosts& entry_costs) {
  const Estimator estimate = cell.costs_in_bursts() ? ratio_of_sums : median_of_ratios;
  const double ratio = estimate(run.rounds) / estimate(unwatched);
  const double error =
      ratio * std::hypot(standard_error(run.rounds, estimate) / estimate(run.rounds),
                         standard_error(unwatched, estimate) / estimate(unwatched));
  const double command =
      median_of(unwatched, [](const Round& round) { return round.twin.per_command(); });
  const double busy = median_of(unwatched, [](const Round& round) { return round.twin.busy; });
  const AgentReport& report = run.report;
  std::string entry;
  if (const auto cost = entry_costs.find(report.hook); cost != entry_costs.end())
    entry = fmt::format("{:.1f}%", 100 * run.calls_per_command * cost->second.count() / command);
  return fmt::format(
      "{:.1f} | {:.0f}% | {:.1f}% ±{:.1f} | {} | {:+.0f}% | {:+.0f}% | {:.1f}% | {:.0f}% "
      "| {:.1f}% | {:.0f}",
      1e6 * command, 100 * busy, 100 * (ratio - 1), 200 * error, entry, 100 * (run.p99_ratio - 1),
      100 * (report.count_of(cell.workload.planted_key()) / run.planted - 1),
      100 * report.sample_ratio, 100 * report.unseen_ratio, 100 * run.cpu_share,
      report.peak_resident_mebibytes);
}

void measure_cell(const Plan& plan, Cell cell, Servers& servers, const EntryCosts& entry_costs) {
  cell.workload.planted_one_in = kPlantedOneIn;
  const auto [watched, twin] = servers.holding(cell.workload);
  Pair pair(watched, twin, cell.workload);
  pair.alternate(kSettle);
  // The unwatched ratio is taken on both sides of the agent's run, which cancels a slow drift.
  Rounds unwatched = pair.alternate(plan.measure / 2);
  const AgentRun run = run_agent(plan, cell, watched, pair);
  const Rounds after = pair.alternate(plan.measure / 2);
  unwatched.insert(unwatched.end(), after.begin(), after.end());

  std::string row =
      fmt::format("| {} | {} |", cell.name, agent_columns(cell, run, unwatched, entry_costs));
  for (const Peer& peer : plan.peers) {
    if (cell.is_plain()) {
      const auto watching = peer.start(watched);
      const double ratio = median_of_ratios(pair.alternate(plan.measure / kShorterForPeers));
      row += fmt::format(" {:.1f}%", 100 * (ratio / median_of_ratios(unwatched) - 1));
    }
    row += " |";
  }
  fmt::print("{}\n", row);
}

}  // namespace

void measure_grid(const Plan& plan, const EntryCosts& entry_costs) {
  std::string titles =
      "| Cell | µs a command | Busy | hotkeyd | Entry | p99 | Error | Sampled | Unseen "
      "| Agent CPU | MiB |";
  std::string rule = "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|";
  for (const Peer& peer : plan.peers) {
    titles += fmt::format(" {} |", peer.title);
    rule += "--:|";
  }
  fmt::print("\n## The grid\n\ndocs/performance.md explains the columns.\n\n{}\n{}\n", titles,
             rule);
  Servers servers(plan);
  for (const Cell& cell : plan.cells) measure_cell(plan, cell, servers, entry_costs);
}

}  // namespace hotkeyd::bench
