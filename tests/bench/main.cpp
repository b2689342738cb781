// Measures what each way of watching costs Redis, and prints Markdown tables.

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>

#include <CLI/CLI.hpp>

#include "experiments.hpp"

namespace hotkeyd::bench {
namespace {

struct Options {
  std::string agent = "build/hotkeyd";
  std::string redis = "build/servers/redis-8.8/bin/redis-server";
  std::vector<std::string> watchers;
  std::vector<std::string> tables = {"overhead", "accuracy", "bystander"};
  std::vector<std::size_t> depths = {1, 16};
  double seconds = 20;
  double settle = 3;
};

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

void declare(CLI::App& app, Options& options) {
  for (const Watcher& watcher : all_watchers()) options.watchers.push_back(watcher.name);
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("--watchers", options.watchers, "What watches the server")
      ->check(CLI::IsMember(std::vector(options.watchers)));
  app.add_option("--tables", options.tables, "What to measure")
      ->check(CLI::IsMember(std::vector(options.tables)));
  app.add_option("--depths", options.depths, "Pipeline depths")->check(CLI::Range(1, 10'000));
  app.add_option("--seconds", options.seconds, "Time watched in each overhead row")
      ->check(CLI::Range(0.1, 1000.0));
  app.add_option("--settle", options.settle, "Seconds under load before measuring")
      ->check(CLI::Range(0.0, 1000.0));
  app.add_option("--hotkeyd", options.agent, "The agent");
  app.add_option("--redis", options.redis, "The server; HOTKEYS needs a recent Redis 8");
  app.footer("One quick figure: --tables overhead --watchers default --depths 1 --seconds 5");
}

Plan plan_of(const Options& options) {
  Plan plan{.agent_program = options.agent,
            .settle = Seconds(options.settle),
            .measure = Seconds(options.seconds)};
  for (const Watcher& watcher : all_watchers()) {
    if (has(options.watchers, watcher.name)) plan.watchers.push_back(watcher);
  }
  for (const std::size_t depth : options.depths) plan.workloads.push_back({.depth = depth});
  return plan;
}

std::vector<int> allowed_cores() {
  cpu_set_t allowed{};
  checked(sched_getaffinity(0, sizeof allowed, &allowed), "sched_getaffinity");
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

void run(const Options& options) {
  const std::vector<int> cores = allowed_cores();
  if (cores.size() < 2) throw std::runtime_error("the servers and the load need a core each");
  const int server_core = cores[1];
  pin_to(cores[0]);  // The watchers inherit it.

  const Plan plan = plan_of(options);
  const Workload& workload = plan.workloads.front();
  utsname system{};
  uname(&system);
  fmt::print("Linux {}, {} cores, {}.\nGET, {}-byte values, {} keys at Zipf {}, {} connections.\n",
             system.release, cores.size(), options.redis, workload.value_size, workload.keys,
             workload.zipf_exponent, workload.connections);

  const Certificate certificate;
  const Server watched(options.redis, workload, server_core, &certificate);
  if (has(options.tables, "overhead")) {
    measure_overhead(plan, watched, Server(options.redis, workload, server_core, &certificate));
  }
  if (has(options.tables, "accuracy")) measure_accuracy(plan, watched);
  if (has(options.tables, "bystander")) measure_bystander(plan, watched);
}

}  // namespace
}  // namespace hotkeyd::bench

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  CLI::App app("Measures what hotkeyd, HOTKEYS and MONITOR cost Redis. Run it as root.");
  hotkeyd::bench::Options options;
  hotkeyd::bench::declare(app, options);
  try {
    app.parse(argc, argv);
    hotkeyd::bench::run(options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "overhead_bench: {}\n", error.what());
    return 1;
  }
}
