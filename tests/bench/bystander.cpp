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

constexpr int kAttachments = 9;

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
  double socket = HUGE_VAL;
  double other = HUGE_VAL;

  void keep_fastest(const CallCosts& more) {
    socket = std::min(socket, more.socket);
    other = std::min(other, more.other);
  }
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
  CallCosts alone, floor, hooked;
  std::vector<double> start, idle;
  for (int count = 0; count < kAttachments; ++count) {
    alone.keep_fastest(time_calls());
    floor.keep_fastest(time_calls_under_empty_program(tracepoints));
    const Agent agent(plan.agent_program, {"--hook", hook}, server);
    hooked.keep_fastest(time_calls());
    start.push_back(agent.start_time().count());
    idle.push_back(agent.cpu_share_during([] { std::this_thread::sleep_for(Seconds(1)); }));
  }
  fmt::print("| {} | {:.0f} ns | {:.0f} ns | {:.0f} ns | {:.0f} ns | {:.2f} s | {:.2f}% |\n", hook,
             hooked.socket - alone.socket, floor.socket - alone.socket, hooked.other - alone.other,
             floor.other - alone.other, median(start), 100 * median(idle));
  return Seconds((hooked.socket - alone.socket) / 1e9);
}

}  // namespace

EntryCosts measure_bystander(const Plan& plan) {
  fmt::print(
      "\n## A process that is not watched, and an idle server\n\n"
      "The fastest calls, and the median start and idle CPU, of {} starts.\n\n"
      "| Hook | Each socket call | An empty program | Each other call | An empty program "
      "| Start to `watching` | Agent CPU, idle |\n|---|--:|--:|--:|--:|--:|--:|\n",
      kAttachments);
  const Server server(plan.redis_program, {.most_keys = 1}, plan.server_core);
  return {{"socket", measure_row(plan, server, "socket", {"sock_recv_length", "sock_send_length"})},
          {"syscall", measure_row(plan, server, "syscall", {"sys_exit"})}};
}

}  // namespace hotkeyd::bench
