#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "experiments.hpp"
#include "statistics.hpp"

namespace hotkeyd::bench {
namespace {

constexpr int kAttachments = 5;

// The fastest of many short batches: interference only ever adds time.
double nanoseconds_each(const auto& call) {
  constexpr int kCalls = 500;
  Seconds fastest = Seconds::max();
  for (const auto end = Clock::now() + std::chrono::milliseconds(150); Clock::now() < end;) {
    const auto started = Clock::now();
    for (int count = 0; count < kCalls; ++count) call();
    fastest = std::min<Seconds>(fastest, Clock::now() - started);
  }
  return fastest.count() * 1e9 / kCalls;
}

struct CallCosts {
  double socket;
  double other;
};

CallCosts time_calls() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), "socketpair");
  char byte = 0;
  const double both_calls = nanoseconds_each([&] {
    checked(write(ends[0], &byte, 1), "write");
    checked(read(ends[1], &byte, 1), "read");
  });
  for (const int end : ends) close(end);
  return {both_calls / 2, nanoseconds_each(getppid)};
}

void measure_row(const Plan& plan, const Watcher& watcher, const Server& server) {
  std::vector<double> socket, other, start, idle;
  std::string hook;
  for (int count = 0; count < kAttachments; ++count) {
    const CallCosts alone = time_calls();
    Agent agent(plan.agent_program, *watcher.agent_options, server);
    const CallCosts hooked = time_calls();
    socket.push_back(hooked.socket - alone.socket);
    other.push_back(hooked.other - alone.other);
    start.push_back(agent.start_time().count());
    idle.push_back(agent.cpu_share_during([] { std::this_thread::sleep_for(Seconds(1)); }));
    hook = agent.stop().hook;
  }
  fmt::print("| {} | {} | {:+.0f} ns | {:+.0f} ns | {:.2f} s | {:.2f}% |\n", watcher.title, hook,
             median(socket), median(other), median(start), 100 * median(idle));
}

}  // namespace

void measure_bystander(const Plan& plan, const Server& watched) {
  fmt::print(
      "\n## A process that is not watched, and an idle server\n\n"
      "Medians of {} starts.\n\n"
      "| Watcher | Hook | Each socket call | Each other call | Start to `watching` "
      "| Agent CPU, idle |\n"
      "|---|---|--:|--:|--:|--:|\n",
      kAttachments);
  for (const Watcher& watcher : plan.watchers) {
    if (watcher.agent_options && watcher.transport == Transport::tcp)
      measure_row(plan, watcher, watched);
  }
}

}  // namespace hotkeyd::bench
