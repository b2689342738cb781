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

void Agent::follow_discovery(Clock::time_point now, std::vector<Change>& changes) {
  for (const int pid : capture_.probes().take_arrivals()) discovery_.note_arrival(pid, now);
  if (discovery_.update(now)) {
    std::set<int> gone;
    for (const auto& [pid, server] : running_) {
      if (discovery_.labels().contains(pid)) continue;
      gone.insert(pid);
      std::ranges::move(server->take_exit(now), std::back_inserter(changes));
      log::warning(fmt::format("server {} (pid {}) has exited{}", server->label(), pid,
                               settings_.ports.empty() ? "" : " or left its port"));
    }
    for (const int pid : gone) running_.erase(pid);
    if (!gone.empty()) capture_.probes().forget_connections_of(gone);
    relabel();
    for (const auto& [pid, label] : discovery_.labels())
      if (!running_.contains(pid)) watch(pid, label);
  }
  capture_.forget_closed(socket_inodes_of);
  if (!settings_.duration) forget_exited(now);
}

// All are taken out before any is put back, since two servers can trade labels.
void Agent::relabel() {
  std::vector<Servers::node_type> moved;
  for (const auto& [pid, server] : running_) {
    const std::string& label = discovery_.labels().at(pid);
    if (label != server->label()) {
      log::info(fmt::format("server {} (pid {}) is now called {}", server->label(), pid, label));
      moved.push_back(servers_.extract(server->label()));
      moved.back().key() = label;
    }
    server->follow_changes(label);
  }
  for (Servers::node_type& node : moved) {
    servers_.erase(node.key());  // one that has exited
    servers_.insert(std::move(node));
  }
}

void Agent::watch(int pid, const std::string& label) {
  ServerProcess& process = discovery_.process(pid);
  const auto [place, added] = servers_.try_emplace(label, label, settings_);
  if (!place->second.watch(process, capture_)) {
    if (added) servers_.erase(place);
    log::error(
        fmt::format("no room for server {} (pid {}); one agent takes up to {} servers, so "
                    "divide them with --port",
                    label, pid, HK_MAX_SERVERS - 1));
    return;
  }
  running_[pid] = &place->second;
  // At once, so that its first requests count. Between looks, it joins the next.
  if (!paused_ && !is_looking()) {
    place->second.sample_throughout(
        {.rate = {capture_.fixed_period().value_or(1)}, .probes = true});
    place->second.tap().set_older_sockets(unix_connections_of(pid));
  }
  log::info(fmt::format("watching {} {} (pid {}) with the {} hook", process.program(), label, pid,
                        capture_.hook_name()));
}

void Agent::forget_exited(Clock::time_point now) {
  const auto exit_time = [](const auto& entry) {
    return entry.second.exited().value_or(Clock::time_point::max());
  };
  while (servers_.size() > running_.size()) {
    const auto oldest = std::ranges::min_element(servers_, {}, exit_time);
    if (servers_.size() <= HK_MAX_SERVERS && exit_time(*oldest) + kExitedMemory > now) break;
    servers_.erase(oldest);
  }
}

}  // namespace hotkeyd
