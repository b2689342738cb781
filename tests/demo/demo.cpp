// A private Redis under a skewed load, in which one key takes off while hotkeyd watches, and
// another, seldom used, turns out to cost far more.

#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "bench/load.hpp"

namespace hotkeyd::bench {
namespace {

constexpr Seconds kCalm{4};
constexpr Seconds kLength{13};
constexpr double kCalmRate = 6000;
constexpr double kSurgeRate = 12000;
constexpr double kSearchShare = 0.35;  // of the time
constexpr const char* kQueue = "jobs:pending";
constexpr int kQueueLength = 1'000'000;
constexpr std::size_t kStreamRequests = 100'000;
constexpr Workload kShoppers{.most_keys = 100'000, .connections = 10};
constexpr Workload kSurge{.most_keys = kShoppers.most_keys, .connections = 10, .planted_one_in = 1};

volatile std::sig_atomic_t interrupted = 0;

// A load held to a rate.
class PacedLoad {
 public:
  PacedLoad(const Server& server, const Workload& workload, double rate)
      : stream_(workload.stream(kStreamRequests)), load_(server, workload, stream_), rate_(rate) {}

  void catch_up(Seconds elapsed) {
    while (!interrupted && sent_ < rate_ * elapsed.count()) sent_ += load_.run(Seconds(0));
  }

 private:
  Stream stream_;
  Load load_;
  double rate_;
  double sent_ = 0;
};

// Searches a long list for a job that is not there. It is paced by time, to cost the same anywhere.
class QueueSearch {
 public:
  explicit QueueSearch(const Server& server) : connection_(server.connect()) {
    constexpr int kBatch = 1000;
    for (int first = 0; first < kQueueLength; first += kBatch) {
      std::vector<std::string> push{"RPUSH", kQueue};
      for (int job = first; job < first + kBatch; ++job) push.push_back(fmt::format("job-{}", job));
      connection_.call(push);
    }
  }

  void catch_up(Seconds elapsed) {
    if (spent_ >= kSearchShare * elapsed) return;
    const auto started = Clock::now();
    connection_.call({"LPOS", kQueue, "job-lost"});
    spent_ += Clock::now() - started;
  }

 private:
  Connection connection_;
  Seconds spent_{0};
};

// True if hotkeyd ended well.
bool show(const std::string& agent_program, const std::string& redis_program) {
  const Server server(redis_program, kShoppers);
  PacedLoad shoppers(server, kShoppers, kCalmRate);
  PacedLoad surge(server, kSurge, kSurgeRate);
  QueueSearch search(server);
  const std::string pid = std::to_string(server.process().pid());
  fmt::print("demo: a private Redis on port {} serves {} requests a second over {} keys\n",
             server.port(), kCalmRate, kShoppers.keys());

  const std::string duration = fmt::format("{:.0f}s", kLength.count());
  fmt::print("demo: hotkeyd --pid {} --duration {} --top 10\n", pid, duration);
  Process agent({{agent_program, "--pid", pid, "--duration", duration, "--top", "10"}});

  bool surging = false;
  for (const auto started = Clock::now(); agent.running() && !interrupted;) {
    const Seconds elapsed = Clock::now() - started;
    if (!surging && elapsed > kCalm) {
      surging = true;
      fmt::print("demo: {} takes off now, at {} requests a second\n", kSurge.planted_key(),
                 kSurgeRate);
      fmt::print("demo: and one client starts to search {}, a list of {} jobs\n", kQueue,
                 kQueueLength);
    }
    shoppers.catch_up(elapsed);
    surge.catch_up(elapsed - kCalm);
    search.catch_up(elapsed - kCalm);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return agent.stop();
}

}  // namespace
}  // namespace hotkeyd::bench

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: hotkeyd_demo HOTKEYD REDIS_SERVER; or run sudo ./dev demo\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::signal(SIGINT, [](int) { hotkeyd::bench::interrupted = 1; });
  try {
    return hotkeyd::bench::show(argv[1], argv[2]) ? 0 : 1;
  } catch (const std::exception& error) {
    if (!hotkeyd::bench::interrupted) fmt::print(stderr, "demo: {}\n", error.what());
    return 1;
  }
}
