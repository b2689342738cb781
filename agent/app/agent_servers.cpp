// The part of Agent that follows servers as they come, move and go.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/agent.hpp"
#include "base/log.hpp"
#include "hotkeyd/limits.h"

namespace hotkeyd {
namespace {

// Long enough for an alert on hotkeyd_server_up to fire, and for a restart to keep its counters.
constexpr std::chrono::minutes kExitedMemory{15};

}  // namespace

void Agent::follow_discovery(Clock::time_point now) {
  for (const int pid : capture_.take_arrivals()) discovery_.note_arrival(pid, now);
  if (discovery_.update(now)) {
    std::erase_if(running_, [&](const auto& entry) {
      const auto& [pid, server] = entry;
      if (discovery_.labels().contains(pid)) return false;
      capture_.unwatch(pid);
      server->exited = now;
      log::warning(fmt::format("server {} (pid {}) has exited{}", server->analysis.server(), pid,
                               settings_.ports.empty() ? "" : " or left its port"));
      return true;
    });
    capture_.forget_unwatched();
    relabel();
    for (const auto& [pid, label] : discovery_.labels())
      if (!running_.contains(pid)) watch(pid, label);
  }
  capture_.forget_closed(socket_inodes_of);
  // A module can bring TLS in at any time.
  for (const auto& [pid, server] : running_)
    if (settings_.tls && capture_.lacks_tls_library(pid))
      capture_.read_tls(pid, discovery_.process(pid).tls_library());
  if (!settings_.duration) forget_exited(now);
}

// All are taken out before any is put back, since two servers can trade labels.
void Agent::relabel() {
  std::vector<Servers::node_type> moved;
  for (const auto& [pid, server] : running_) {
    capture_.set_ports(pid, discovery_.process(pid).ports());
    const std::string& label = discovery_.labels().at(pid);
    if (label == server->analysis.server()) continue;
    log::info(
        fmt::format("server {} (pid {}) is now called {}", server->analysis.server(), pid, label));
    moved.push_back(servers_.extract(server->analysis.server()));
    moved.back().key() = label;
    server->analysis.rename(label);
  }
  for (Servers::node_type& node : moved) {
    servers_.erase(node.key());  // one that has exited
    servers_.insert(std::move(node));
  }
}

void Agent::watch(int pid, const std::string& label) {
  ServerProcess& process = discovery_.process(pid);
  if (!capture_.watch(pid, process.ports())) {
    log::error(
        fmt::format("no room for server {} (pid {}); one agent takes up to {} servers, so "
                    "divide them with --port",
                    label, pid, HK_MAX_SERVERS - 1));
    return;
  }
  capture_.set_older_sockets(pid, unix_connections_of(pid));
  if (settings_.tls) capture_.read_tls(pid, process.tls_library());
  process.take_cpu_seconds();

  auto place = servers_.find(label);
  if (place == servers_.end()) place = servers_.emplace(label, Server{{label, settings_}}).first;
  Server& server = place->second;
  server.pid = pid;
  server.program = process.program();
  server.uses_io_uring = process.uses_io_uring();
  server.exited.reset();
  running_[pid] = &server;
  log::info(fmt::format("watching {} {} (pid {}) with the {} hook", process.program(), label, pid,
                        capture_.hook_name()));
}

void Agent::forget_exited(Clock::time_point now) {
  const auto exit_time = [](const auto& entry) {
    return entry.second.exited.value_or(Clock::time_point::max());
  };
  while (servers_.size() > running_.size()) {
    const auto oldest = std::ranges::min_element(servers_, {}, exit_time);
    if (servers_.size() <= HK_MAX_SERVERS && exit_time(*oldest) + kExitedMemory > now) break;
    servers_.erase(oldest);
  }
}

}  // namespace hotkeyd
