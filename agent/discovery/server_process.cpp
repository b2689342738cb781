#include "discovery/server_process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "discovery/procfs.hpp"
#include "model/failure.hpp"
#include "model/key_name.hpp"

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

constexpr auto kStartingTakes = 1s;
constexpr std::string_view kHowToFind = "find its id with: pidof redis-server valkey-server";

// Whatever a server's program is called, it has this thread. Its forks and wrappers do not.
bool has_server_threads(int pid) {
  return std::ranges::any_of(procfs::numbered_entries(procfs::path(pid, "task")), [&](int thread) {
    return procfs::read(pid, fmt::format("task/{}/comm", thread)) == "bio_close_file";
  });
}

bool is_sentinel(int pid) {
  const std::string title = procfs::read(pid, "cmdline");
  return procfs::read(pid, "comm").ends_with("-sentinel") ||
         title.find("[sentinel]") != std::string::npos ||
         title.find("--sentinel") != std::string::npos;
}

Failure not_a_server(int pid) {
  const std::string name = escape(procfs::read(pid, "comm"));
  if (name.starts_with("dragonfly"))
    return {fmt::format("process {} is Dragonfly, whose io_uring traffic hotkeyd cannot see", pid),
            "use its own DEBUG TOPK"};
  return {fmt::format("process {} ({}) is not a Redis or Valkey server", pid, name),
          std::string(kHowToFind)};
}

}  // namespace

ServerProcess ServerProcess::open(int pid) {
  const std::string leader = procfs::status(pid, "Tgid");
  if (!leader.empty() && leader != std::to_string(pid))
    throw Failure(fmt::format("{} is a thread, not a process", pid), "use --pid " + leader);
  Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!handle.valid())
    throw Failure(fmt::format("there is no process {}", pid), std::string(kHowToFind));

  const auto deadline = std::chrono::steady_clock::now() + kStartingTakes;
  while (!has_server_threads(pid)) {
    if (std::chrono::steady_clock::now() > deadline) throw not_a_server(pid);
    std::this_thread::sleep_for(20ms);
  }
  if (is_sentinel(pid))
    throw Failure(fmt::format("process {} is a Sentinel, which holds no keys", pid),
                  "give the id of a Redis server that it monitors");
  Sockets sockets = sockets_of(pid);
  if (sockets.listeners.empty()) throw not_a_server(pid);
  return {pid, std::move(handle), std::move(sockets.listeners.front())};
}

ServerProcess::ServerProcess(int pid, Descriptor handle, Listener listener)
    : pid_(pid),
      handle_(std::move(handle)),
      program_(escape(procfs::read(pid, "comm"))),
      listener_(std::move(listener)) {
  clock_getcpuclockid(pid, &cpu_clock_);
  take_cpu_seconds();
}

bool ServerProcess::has_exited() const {
  pollfd handle{.fd = handle_.get(), .events = POLLIN};
  return poll(&handle, 1, 0) > 0;
}

double ServerProcess::take_cpu_seconds() {
  timespec time{};
  if (clock_gettime(cpu_clock_, &time) != 0) return 0;
  const double seconds =
      static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
  return seconds - std::exchange(cpu_seconds_, seconds);
}

void require_host_pid_namespace() {
  constexpr ino_t kHostPidNamespace = 0xEFFFFFFC;  // PROC_PID_INIT_INO
  struct stat own{};
  if (stat("/proc/self/ns/pid", &own) == 0 && own.st_ino != kHostPidNamespace)
    throw Failure("hotkeyd is in a PID namespace of its own, where it would see no traffic",
                  "run it on the host, or share the host's (docker --pid=host, hostPID: true)");
}

}  // namespace hotkeyd
