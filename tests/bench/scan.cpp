#include <fmt/core.h>

#include <algorithm>

#include "experiments.hpp"
#include "load.hpp"

namespace hotkeyd::bench {
namespace {

constexpr Seconds kWarmUp{3};  // for Redis's access counters to rise
constexpr Seconds kAgentRun{2};
constexpr std::size_t kBusiest = 10;

// A quarter of the reads miss, so the absent twins of the first keys are among the busiest too.
constexpr Workload kWorkload{.miss_share = 0.25, .planted_one_in = kPlantedOneIn};

void print_row(std::string_view tool, Seconds time, const auto& names) {
  std::size_t found = 0;
  for (std::size_t index = 0; index < kBusiest; ++index) found += names(kWorkload.key(index));
  const auto word = [&](const std::string& key) { return names(key) ? "found" : "missed"; };
  fmt::print("| {} | {:.1f} s | {} | {} | {} |\n", tool, time.count(), found,
             word(kWorkload.planted_key()), word(kWorkload.key(kWorkload.keys() + 1)));
}

}  // namespace

void measure_scan(const Plan& plan) {
  fmt::print(
      "\n## Scanning a saturated server of {} keys\n\n"
      "| Tool | Time | Of the {} most popular stored keys | A key with 2% | An absent key with "
      "1.6% |\n|---|--:|--:|---|---|\n",
      kWorkload.keys(), kBusiest);
  const Server server(plan.redis_program, kWorkload, plan.server_core);
  server.connect().call({"CONFIG", "SET", "maxmemory-policy", "allkeys-lfu"});
  const Stream stream = kWorkload.stream();
  Load load(server, kWorkload, stream);
  load.run(kWarmUp);

  auto started = Clock::now();
  const Output output;
  const std::string folder = plan.redis_program.substr(0, plan.redis_program.rfind('/') + 1);
  Process scan({.command = {folder + "redis-cli", "-p", std::to_string(server.port()), "--hotkeys"},
                .output = &output});
  while (scan.running()) load.run(Seconds(0.05));
  const std::string text = output.text();
  if (!scan.stop()) throw std::runtime_error("redis-cli --hotkeys failed: " + text);
  print_row("`redis-cli --hotkeys`", Clock::now() - started, [&](const std::string& key) {
    return text.find(key, text.find("summary")) != std::string::npos;
  });

  started = Clock::now();
  Agent agent(plan.agent_program, {"--top", "16"}, server);  // as many as redis-cli lists
  load.run(kAgentRun);
  const AgentReport report = agent.stop();
  print_row("`hotkeyd --duration 2s`", Clock::now() - started,
            [&](const std::string& key) { return report.count_of(key) > 0; });
}

}  // namespace hotkeyd::bench
