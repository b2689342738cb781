#include <fmt/core.h>

#include <optional>
#include <random>
#include <thread>
#include <tuple>

#include "experiments.hpp"
#include "pair.hpp"
#include "statistics.hpp"

namespace hotkeyd::bench {
namespace {

constexpr Seconds kSettle{0.7};  // for the sampler to find its rate
constexpr int kShorterForPeers = 4;
constexpr Seconds kOnset{1};
constexpr Seconds kIdleBeforeOnset{2};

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
  double cpu_share = 0;  // at saturation
  double planted = 0;
  // While the load ran.
  double attached_share = 0;
  double looks_per_second = 0;
  AgentReport report;

  void finish(Agent& agent, Pair& pair) {
    planted = pair.watched_load().take_planted();
    report = agent.stop();
    attached_share = report.attached_seconds / report.seconds;
    looks_per_second = report.looks / report.seconds;
  }
};

void append(Rounds& rounds, const Rounds& more) {
  rounds.insert(rounds.end(), more.begin(), more.end());
}

AgentRun run_steadily(const Plan& plan, Agent agent, Pair& pair) {
  Load& load = pair.watched_load();
  AgentRun run;
  load.run(kSettle);
  run.cpu_share = agent.cpu_share_during([&] { load.run(plan.measure / 4); });
  pair.alternate(kSettle);
  run.rounds = pair.alternate(plan.measure);
  run.p99_ratio = quantile(load.take_round_trip_seconds(), 0.99) /
                  quantile(pair.twin_load().take_round_trip_seconds(), 0.99);
  run.finish(agent, pair);
  return run;
}

AgentRun run_in_bursts(const Plan& plan, Agent agent, Pair& pair) {
  std::minstd_rand random(std::random_device{}());
  std::uniform_real_distribution seconds(0.05, 0.35);
  AgentRun run;
  run.cpu_share = agent.cpu_share_during([&] {
    for (const auto end = Clock::now() + 2 * plan.measure; Clock::now() < end;) {
      append(run.rounds, pair.alternate(Seconds(seconds(random))));
      std::this_thread::sleep_for(Seconds(seconds(random)));
    }
  });
  run.finish(agent, pair);
  return run;
}

AgentRun run_beside_neighbour(const Plan& plan, Agent agent, Pair& pair) {
  AgentRun run;
  run.cpu_share = agent.cpu_share_during([&] { pair.twin_load().run(plan.measure); });
  run.finish(agent, pair);
  return run;
}

// The hook is attached all through the idle time, which is no cost to the load that follows.
AgentRun run_onsets(const Plan& plan, const auto& start_agent, Pair& pair) {
  const int onsets = static_cast<int>(std::ceil(plan.measure / kOnset));
  AgentRun run;
  double attached_seconds = 0;
  double looks = 0;
  for (int onset = 0; onset < onsets; ++onset) {
    Agent agent = start_agent();
    const auto started = Clock::now();
    // Staggered, so that the load meets every moment of the agent's tick.
    std::this_thread::sleep_for(kIdleBeforeOnset + kOnset * onset / onsets);
    const Seconds idle = Clock::now() - started;
    run.cpu_share = agent.cpu_share_during([&] { append(run.rounds, pair.alternate(kOnset)); });
    run.finish(agent, pair);
    attached_seconds += run.report.attached_seconds - idle.count();
    looks += run.report.looks;
  }
  run.attached_share = attached_seconds / (onsets * kOnset.count());
  run.looks_per_second = looks / (onsets * kOnset.count());
  return run;
}

AgentRun run_agent(const Plan& plan, const Cell& cell, const Server& server, Pair& pair) {
  const auto start_agent = [&] { return Agent(plan.agent_program, cell.agent_options, server); };
  pair.watched_load().take_planted();
  if (cell.rhythm == Rhythm::onset) return run_onsets(plan, start_agent, pair);
  if (cell.rhythm == Rhythm::bursty) return run_in_bursts(plan, start_agent(), pair);
  if (cell.rhythm == Rhythm::neighbour) return run_beside_neighbour(plan, start_agent(), pair);
  return run_steadily(plan, start_agent(), pair);
}

struct Baseline {
  Rounds rounds;
  double calls_per_command = 0;
};

std::string agent_columns(const Cell& cell, const AgentRun& run, const Baseline& unwatched,
                          const HookCost& hook) {
  const double command =
      median_of(unwatched.rounds, [](const Round& round) { return round.twin.per_command(); });
  const double shared =
      (run.attached_share * unwatched.calls_per_command * hook.entry.count() / command) +
      (run.looks_per_second * hook.stall.count());
  const auto relative_error = [](const Rounds& rounds) {
    return standard_error(rounds, ratio_of_sums) / ratio_of_sums(rounds);
  };
  std::string all_in = fmt::format("{:.1f}%", 100 * shared);
  std::string error;
  if (!run.rounds.empty()) {
    const double ratio = ratio_of_sums(run.rounds) / ratio_of_sums(unwatched.rounds);
    all_in = fmt::format(
        "{:.1f}% ±{:.1f}", 100 * (ratio - 1 + shared),
        200 * ratio * std::hypot(relative_error(run.rounds), relative_error(unwatched.rounds)));
    error = fmt::format("{:+.0f}%",
                        100 * (run.report.count_of(cell.workload.planted_key()) / run.planted - 1));
  }
  const std::string p99 =
      run.p99_ratio > 0 ? fmt::format("{:+.0f}%", 100 * (run.p99_ratio - 1)) : "";
  return fmt::format(
      "{:.1f} | {} | {:.1f}% | {:.0f}% | {} | {} | {:.1f}% | {:.0f}% | {:.1f}% | {:.0f}",
      1e6 * command, all_in, 100 * shared, 100 * run.attached_share, p99, error,
      100 * run.report.sample_ratio, 100 * run.report.unseen_ratio, 100 * run.cpu_share,
      run.report.peak_resident_mebibytes);
}

void measure_cell(const Plan& plan, Cell cell, Servers& servers, const EntryCosts& entry_costs) {
  cell.workload.planted_one_in = kPlantedOneIn;
  const auto [watched, twin] = servers.holding(cell.workload);
  Pair pair(watched, twin, cell.workload);
  const double calls_before = watched.socket_calls();
  const auto commands = static_cast<double>(pair.watched_load().run(kSettle));
  Baseline unwatched{.calls_per_command = (watched.socket_calls() - calls_before) / commands};
  pair.alternate(kSettle);
  // The unwatched ratio is taken on both sides of the agent's run, which cancels a slow drift.
  unwatched.rounds = pair.alternate(plan.measure / 2);
  const AgentRun run = run_agent(plan, cell, watched, pair);
  append(unwatched.rounds, pair.alternate(plan.measure / 2));

  std::string row =
      fmt::format("| {} | {} |", cell.name,
                  agent_columns(cell, run, unwatched, entry_costs.at(run.report.hook)));
  for (const Peer& peer : plan.peers) {
    if (cell.is_plain()) {
      const auto watching = peer.start(watched);
      const double ratio = ratio_of_sums(pair.alternate(plan.measure / kShorterForPeers));
      row += fmt::format(" {:.1f}%", 100 * (ratio / ratio_of_sums(unwatched.rounds) - 1));
    }
    row += " |";
  }
  fmt::print("{}\n", row);
}

}  // namespace

void measure_grid(const Plan& plan, const EntryCosts& entry_costs) {
  std::string titles =
      "| Cell | µs a command | All in | Host-wide | Attached | p99 | Error | Sampled | Unseen "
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
