#include "discovery/discovery.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "base/log.hpp"
#include "discovery/procfs.hpp"
#include "hotkeyd/server_names.h"

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

// From its exec to its first listener, with time to load modules.
constexpr auto kStartingTakes = 30s;
constexpr auto kRefreshEvery = 900ms;
constexpr auto kRelistEvery = 5s;

bool has_telling_name(int pid) {
  const std::string name = procfs::read(pid, "comm");
  return std::ranges::any_of(hk_telling_names,
                             [&](const char* start) { return name.starts_with(start); });
}

}  // namespace

Discovery::Discovery(const Settings& settings)
    : given_by_pid_(!settings.pids.empty()), ports_(settings.ports) {
  require_host_pid_namespace();
  for (const int pid : settings.pids) add(ServerProcess::open(pid));
}

void Discovery::scan() {
  if (given_by_pid_) return;
  ListenerTables tables;
  for (const int pid : procfs::numbered_entries("/proc"))
    if (!admit(pid, tables) && has_telling_name(pid)) note_arrival(pid, Clock::now());
}

void Discovery::note_arrival(int pid, Clock::time_point now) {
  arrivals_[pid] = now + kStartingTakes;
}

// Returns whether there is no need to look at the process again.
bool Discovery::admit(int pid, ListenerTables& tables) {
  if (processes_.contains(pid)) return true;
  try {
    auto process = ServerProcess::recognise(pid, tables);
    if (process) add(std::move(*process));
    return process.has_value();
  } catch (const Failure& failure) {
    log::error(failure.what());
    return true;
  }
}

void Discovery::add(ServerProcess process) {
  const int pid = process.pid();
  whereabouts_[pid] = whereabouts_of(process);
  processes_.emplace(pid, std::move(process));
  changed_ = true;
}

// A server without a port can open one and close nothing. Looking for that costs a call for each
// client, so such servers take turns. Returns 0 if it is nobody's.
int Discovery::next_to_relist(Clock::time_point now) {
  if (now < next_relist_) return 0;
  next_relist_ = now + kRelistEvery;
  const auto has_no_port = [](const auto& entry) { return entry.second.ports().client == 0; };
  auto next = std::find_if(processes_.upper_bound(last_relisted_), processes_.end(), has_no_port);
  if (next == processes_.end()) next = std::ranges::find_if(processes_, has_no_port);
  last_relisted_ = next == processes_.end() ? 0 : next->first;
  return last_relisted_;
}

bool Discovery::update(Clock::time_point now) {
  const bool refresh = now >= next_refresh_;
  if (refresh) next_refresh_ = now + kRefreshEvery;
  const int relisted = next_to_relist(now);
  for (auto place = processes_.begin(); place != processes_.end();) {
    auto& [pid, process] = *place;
    if (process.has_exited()) {
      whereabouts_.erase(pid);
      place = processes_.erase(place);
      changed_ = true;
      continue;
    }
    if (pid == relisted ? process.relist_listeners() : refresh && process.refresh_listeners()) {
      whereabouts_[pid] = whereabouts_of(process);
      changed_ = true;
    }
    ++place;
  }
  ListenerTables tables;
  std::erase_if(arrivals_, [&](const auto& arrival) {
    return admit(arrival.first, tables) || arrival.second < now;
  });
  if (changed_) relabel();
  return std::exchange(changed_, false);
}

bool Discovery::is_selected(const ServerProcess& process) const {
  return ports_.empty() || std::ranges::find_first_of(process.listeners(), ports_, {},
                                                      &Listener::port) != process.listeners().end();
}

void Discovery::relabel() {
  labels_ = labeller_.assign(whereabouts_);
  std::erase_if(labels_,
                [&](const auto& label) { return !is_selected(processes_.at(label.first)); });
}

}  // namespace hotkeyd
