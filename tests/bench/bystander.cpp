#include <bpf/bpf.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "experiments.hpp"
#include "statistics.hpp"

namespace hotkeyd::bench {
namespace {

// The machine's speed drifts by more than a hook costs, so there are many short comparisons.
constexpr int kAttachments = 61;
constexpr Seconds kIdle{3};

// The fastest of many short batches: interference only ever adds time.
double nanoseconds_each(const auto& call) {
  constexpr int kCalls = 200;
  Seconds fastest = Seconds::max();
  for (const auto end = Clock::now() + std::chrono::milliseconds(10); Clock::now() < end;) {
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

struct AddedCosts {
  std::vector<double> socket;
  std::vector<double> other;

  void add(const CallCosts& alone, const CallCosts& hooked) {
    socket.push_back(hooked.socket - alone.socket);
    other.push_back(hooked.other - alone.other);
  }
};

CallCosts time_calls() {
  static const std::array<int, 2> ends = [] {
    std::array<int, 2> made{};
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, made.data()), "socketpair");
    return made;
  }();
  char byte = 0;
  const double both_calls = nanoseconds_each([&] {
    checked(write(ends[0], &byte, 1), "write");
    checked(read(ends[1], &byte, 1), "read");
  });
  return {both_calls / 2, nanoseconds_each(getppid)};
}

// What the kernel takes to reach any program at all: the floor under a hook's cost.
CallCosts time_calls_under_empty_program(const std::vector<const char*>& tracepoints) {
  const std::array<bpf_insn, 2> returns_zero{
      {{.code = BPF_ALU64 | BPF_MOV | BPF_K}, {.code = BPF_JMP | BPF_EXIT}}};
  std::vector<int> descriptors{
      checked(bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "empty", "GPL", returns_zero.data(),
                            returns_zero.size(), nullptr),
              "loading an empty program")};
  for (const char* name : tracepoints)
    descriptors.push_back(checked(bpf_raw_tracepoint_open(name, descriptors.front()), name));
  const CallCosts costs = time_calls();
  for (const int descriptor : descriptors) close(descriptor);
  return costs;
}

Seconds measure_row(const Plan& plan, const Server& server, const std::string& hook,
                    const std::vector<const char*>& tracepoints) {
  AddedCosts hooked, floor;
  std::vector<double> start;
  for (int count = 0; count < kAttachments; ++count) {
    const CallCosts alone = time_calls();
    floor.add(alone, time_calls_under_empty_program(tracepoints));
    Agent agent(plan.agent_program, {"--hook", hook}, server);
    start.push_back(agent.start_time().count());
    const CallCosts watched = time_calls();
    agent.stop();
    hooked.add(time_calls(), watched);
  }
  const Agent agent(plan.agent_program, {"--hook", hook}, server);
  const double idle = agent.cpu_share_during([] { std::this_thread::sleep_for(kIdle); });
  fmt::print("| {} | {:.0f} ns | {:.0f} ns | {:.0f} ns | {:.0f} ns | {:.2f} s | {:.2f}% |\n", hook,
             median(hooked.socket), median(floor.socket), median(hooked.other), median(floor.other),
             median(start), 100 * idle);
  return Seconds(median(hooked.socket) / 1e9);
}

}  // namespace

EntryCosts measure_bystander(const Plan& plan) {
  fmt::print(
      "\n## A process that is not watched, and an idle server\n\n"
      "Medians of {} starts.\n\n"
      "| Hook | Each socket call | An empty program | Each other call | An empty program "
      "| Start to `watching` | Agent CPU, idle |\n|---|--:|--:|--:|--:|--:|--:|\n",
      kAttachments);
  const Server server(plan.redis_program, {.most_keys = 1}, plan.server_core);
  return {{"socket", measure_row(plan, server, "socket", {"sock_recv_length", "sock_send_length"})},
          {"syscall", measure_row(plan, server, "syscall", {"sys_exit"})}};
}

}  // namespace hotkeyd::bench
