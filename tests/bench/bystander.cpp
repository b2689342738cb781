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
class EmptyProgram {
 public:
  explicit EmptyProgram(std::vector<const char*> tracepoints)
      : tracepoints_(std::move(tracepoints)),
        program_(checked(bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "empty", "GPL",
                                       kReturnsZero.data(), kReturnsZero.size(), nullptr),
                         "loading an empty program")) {}
  EmptyProgram(const EmptyProgram&) = delete;
  ~EmptyProgram() { close(program_); }

  void attached_during(const auto& work) const {
    std::vector<int> links;
    links.reserve(tracepoints_.size());
    for (const char* name : tracepoints_)
      links.push_back(checked(bpf_raw_tracepoint_open(name, program_), name));
    work();
    for (const int link : links) close(link);
  }

 private:
  static constexpr std::array<bpf_insn, 2> kReturnsZero{
      {{.code = BPF_ALU64 | BPF_MOV | BPF_K}, {.code = BPF_JMP | BPF_EXIT}}};

  std::vector<const char*> tracepoints_;
  int program_;
};

// The time that a thread spinning on `core` is interrupted for, while this one does `work`.
double seconds_lost_on(int core, const auto& work) {
  Seconds lost{};
  std::jthread spinner([&](const std::stop_token& stop) {
    pin_to(core);
    for (auto last = Clock::now(); !stop.stop_requested();) {
      const auto now = Clock::now();
      if (now - last > std::chrono::microseconds(1)) lost += now - last;
      last = now;
    }
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  work();
  spinner.request_stop();
  spinner.join();
  return lost.count();
}

// The kernel rewrites its own code to attach and to detach, which interrupts every core.
Seconds time_stall(const Plan& plan, const EmptyProgram& program) {
  std::vector<double> stalls(kAttachments);
  for (double& stall : stalls) {
    Seconds length{};
    stall = seconds_lost_on(plan.server_core, [&] {
      const auto started = Clock::now();
      program.attached_during([] { std::this_thread::sleep_for(std::chrono::milliseconds(10)); });
      length = Clock::now() - started;
    });
    stall -= seconds_lost_on(plan.server_core, [&] { std::this_thread::sleep_for(length); });
  }
  return Seconds(median(stalls));
}

HookCost measure_row(const Plan& plan, const Server& server, const std::string& hook,
                     const std::vector<const char*>& tracepoints) {
  const EmptyProgram empty(tracepoints);
  AddedCosts hooked, floor;
  std::vector<double> start;
  for (int count = 0; count < kAttachments; ++count) {
    const CallCosts alone = time_calls();
    empty.attached_during([&] { floor.add(alone, time_calls()); });
    Agent agent(plan.agent_program, {"--hook", hook, "--exact"}, server);  // so it stays attached
    start.push_back(agent.start_time().count());
    const CallCosts watched = time_calls();
    agent.stop();
    hooked.add(time_calls(), watched);
  }
  const Seconds stall = time_stall(plan, empty);
  const Agent agent(plan.agent_program, {"--hook", hook}, server);
  const double idle = agent.cpu_share_during([] { std::this_thread::sleep_for(kIdle); });
  fmt::print(
      "| {} | {:.0f} ns | {:.0f} ns | {:.0f} ns | {:.0f} ns | {:.0f} µs | {:.2f} s | {:.2f}% |\n",
      hook, median(hooked.socket), median(floor.socket), median(hooked.other), median(floor.other),
      1e6 * stall.count(), median(start), 100 * idle);
  return {Seconds(median(hooked.socket) / 1e9), stall};
}

}  // namespace

EntryCosts measure_bystander(const Plan& plan) {
  fmt::print(
      "\n## A process that is not watched, and an idle server\n\n"
      "Medians of {} starts.\n\n"
      "| Hook | Each socket call | An empty program | Each other call | An empty program "
      "| A look's stall | Start to `watching` | Agent CPU, idle "
      "|\n|---|--:|--:|--:|--:|--:|--:|--:|\n",
      kAttachments);
  const Server server(plan.redis_program, {.most_keys = 1}, plan.server_core);
  return {{"socket", measure_row(plan, server, "socket", {"sock_recv_length", "sock_send_length"})},
          {"syscall", measure_row(plan, server, "syscall", {"sys_exit"})}};
}

}  // namespace hotkeyd::bench
