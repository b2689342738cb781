// Measures what each way of watching costs Redis, and prints Markdown tables.

#include <fmt/core.h>
#include <fnmatch.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <CLI/CLI.hpp>

#include "experiments.hpp"

namespace hotkeyd::bench {
namespace {

struct Options {
  std::string agent = "build/hotkeyd";
  std::string redis = "build/servers/redis-8.8/bin/redis-server";
  std::vector<std::string> tables = {"bystander", "grid", "scan"};
  std::vector<std::string> cells = {"*"};
  std::string shapes;
  bool peers = true;
  double seconds = 6;
};

void declare(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("--tables", options.tables, "What to measure")
      ->check(CLI::IsMember(std::vector(options.tables)));
  app.add_option("--cells", options.cells, "The grid's rows, by name; * matches anything");
  app.add_option("--shapes", options.shapes, "A CSV file of workloads, in place of the usual rows");
  app.add_flag("!--no-peers", options.peers, "Leave out HOTKEYS and MONITOR");
  app.add_option("--seconds", options.seconds, "Time watched in each cell")
      ->check(CLI::Range(0.1, 1000.0));
  app.add_option("--hotkeyd", options.agent, "The agent");
  app.add_option("--redis", options.redis, "The server; HOTKEYS needs Redis 8.6 or later");
  app.footer("One quick figure: --tables grid --cells get");
}

std::vector<Cell> chosen_cells(const Options& options) {
  const std::vector<Cell> all = options.shapes.empty() ? grid_cells() : read_shapes(options.shapes);
  std::vector<Cell> chosen;
  for (const std::string& pattern : options.cells) {
    const std::size_t before = chosen.size();
    std::ranges::copy_if(all, std::back_inserter(chosen), [&](const Cell& cell) {
      return fnmatch(pattern.c_str(), cell.name.c_str(), 0) == 0;
    });
    if (chosen.size() == before) throw std::runtime_error("no cell is named " + pattern);
  }
  return chosen;
}

// The servers inherit the limit.
void allow_many_connections() {
  constexpr rlim_t kDescriptors = 16'384;
  const rlimit limit{kDescriptors, kDescriptors};
  checked(setrlimit(RLIMIT_NOFILE, &limit), "raising the limit on open files");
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
  pin_to(cores[0]);  // The watchers inherit it.
  allow_many_connections();
  const Plan plan{.agent_program = options.agent,
                  .redis_program = options.redis,
                  .server_core = cores[1],
                  .cells = chosen_cells(options),
                  .peers = options.peers ? all_peers() : std::vector<Peer>(),
                  .measure = Seconds(options.seconds)};
  utsname system{};
  uname(&system);
  fmt::print("Linux {}, {} cores, {}.\n", system.release, cores.size(), options.redis);

  const auto wanted = [&](const char* table) { return std::ranges::count(options.tables, table); };
  const EntryCosts entry_costs =
      wanted("bystander") || wanted("grid") ? measure_bystander(plan) : EntryCosts();
  if (wanted("grid")) measure_grid(plan, entry_costs);
  if (wanted("scan")) measure_scan(plan);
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
