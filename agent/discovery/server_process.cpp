#include "discovery/server_process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <span>
#include <thread>
#include <utility>

#include "base/failure.hpp"
#include "base/own_usage.hpp"
#include "discovery/procfs.hpp"
#include "hotkeyd/server_names.h"
#include "names/key_name.hpp"

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

constexpr auto kStartingTakes = 1s;
constexpr std::size_t kThreadsToLookAt = 64;  // a server starts its own early
constexpr const char* kHowToFind = "leave out --pid to watch every server here";

// A fork has the name but no threads, and neither has a wrapper script.
bool looks_like_a_server(int pid) {
  const std::vector<int> threads = procfs::numbered_entries(procfs::path(pid, "task"));
  if (threads.size() < 2) return false;
  const std::string program = procfs::read(pid, "comm");
  for (const std::string_view name : {"redis-server", "valkey-server", "keydb-server", "dragonfly"})
    if (program.starts_with(name)) return true;
  const auto first = std::span(threads).first(std::min(threads.size(), kThreadsToLookAt));
  return std::ranges::any_of(first, [&](int thread) {
    return procfs::read(pid, fmt::format("task/{}/comm", thread)) == HK_SERVER_THREAD;
  });
}

bool is_sentinel(int pid) {
  const std::string title = procfs::read(pid, "cmdline");
  return procfs::read(pid, "comm").ends_with("-sentinel") ||
         title.find("[sentinel]") != std::string::npos ||
         title.find("--sentinel") != std::string::npos;
}

void require_access(int pid) {
  char unused = 0;
  const bool refused =
      readlink(procfs::path(pid, "exe").c_str(), &unused, 1) < 0 && errno == EACCES;
  // A process that exits during the call gives the same error.
  if (refused && !procfs::status(pid, "Tgid").empty())
    throw Failure(
        fmt::format("may not look at the sockets of process {}", pid),
        "run hotkeyd as root, with sudo, or give it CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH");
}

}  // namespace

std::optional<ServerProcess> ServerProcess::recognise(int pid, ListenerTables& tables) {
  if (!looks_like_a_server(pid) || is_sentinel(pid)) return std::nullopt;
  Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!handle.valid()) {
    if (errno == ESRCH || errno == EINVAL) return std::nullopt;  // it has just exited
    throw Failure(fmt::format("cannot follow process {}: {}", pid, std::strerror(errno)),
                  "allow the pidfd_open system call, and an open file for each server");
  }
  require_access(pid);
  Sockets sockets = sockets_of(pid, tables);
  if (sockets.listeners.empty()) return std::nullopt;
  return ServerProcess(pid, std::move(handle), std::move(sockets));
}

ServerProcess ServerProcess::open(int pid) {
  const auto deadline = std::chrono::steady_clock::now() + kStartingTakes;
  do {
    const std::string leader = procfs::status(pid, "Tgid");
    if (leader.empty()) throw Failure(fmt::format("there is no process {}", pid), kHowToFind);
    if (leader != std::to_string(pid))
      throw Failure(fmt::format("{} is a thread, not a process", pid), "use --pid " + leader);
    if (is_sentinel(pid))
      throw Failure(fmt::format("process {} is a Sentinel, which holds no keys", pid), kHowToFind);
    ListenerTables tables;
    if (auto process = recognise(pid, tables)) return std::move(*process);
    std::this_thread::sleep_for(20ms);
  } while (std::chrono::steady_clock::now() < deadline);
  throw Failure(fmt::format("process {} ({}) is not a Redis or Valkey server", pid,
                            escape(procfs::read(pid, "comm"))),
                kHowToFind);
}

ServerProcess::ServerProcess(int pid, Descriptor handle, Sockets sockets)
    : pid_(pid),
      handle_(std::move(handle)),
      program_(escape(procfs::read(pid, "comm"))),
      sockets_(std::move(sockets)) {
  clock_getcpuclockid(pid, &cpu_clock_);
}

// Through map_files, since the path may be in a container, or replaced by an upgrade.
TlsLibrary ServerProcess::tls_library() const {
  TlsLibrary library{.under_seccomp = procfs::status(pid_, "Seccomp") == "2"};
  for (const procfs::Mapping& mapping : procfs::mappings(pid_))
    if (library.path.empty() && mapping.file.find("/libssl.so") != std::string::npos)
      library.path =
          procfs::path(pid_, fmt::format("map_files/{:x}-{:x}", mapping.begin, mapping.end));
  return library;
}

bool ServerProcess::refresh_listeners() {
  const auto unchanged = [&](const Listener& listener) { return still_listens(pid_, listener); };
  return !std::ranges::all_of(listeners(), unchanged) && relist_listeners();
}

bool ServerProcess::relist_listeners() {
  ListenerTables tables;
  Sockets sockets = sockets_of(pid_, tables);
  if (sockets.listeners.empty()) return false;  // it is between two ports, or on its way out
  return std::exchange(sockets_, std::move(sockets)).listeners != listeners();
}

bool ServerProcess::has_exited() const {
  pollfd handle{.fd = handle_.get(), .events = POLLIN};
  return poll(&handle, 1, 0) > 0;
}

double ServerProcess::take_cpu_seconds() {
  const double seconds = clock_seconds(cpu_clock_).value_or(cpu_seconds_);
  return seconds - std::exchange(cpu_seconds_, seconds);
}

void require_host_pid_namespace() {
  constexpr ino_t kHostPidNamespace = 0xEFFFFFFC;  // PROC_PID_INIT_INO
  struct stat own{};
  if (stat("/proc/self/ns/pid", &own) == 0 && own.st_ino != kHostPidNamespace)
    throw Failure("hotkeyd is in a PID namespace of its own, where it would see no traffic",
                  "run it on the host, or share the host's (docker --pid=host, hostPID: true)");
  if (own.st_ino == 0)
    throw Failure("/proc is missing, or belongs to another PID namespace", "mount the host's");
}

}  // namespace hotkeyd
