#include "agent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/log.hpp"

namespace hotkeyd {
namespace {

void append(std::vector<Change>& changes, std::vector<Change> more) {
  std::ranges::move(more, std::back_inserter(changes));
}

// Keeps to the beat, but does not make up for beats that were missed.
void schedule(Agent::Clock::time_point& next, Agent::Clock::duration beat,
              Agent::Clock::time_point now) {
  next += beat;
  if (next < now + beat / 2) next = now + beat;
}

}  // namespace

Agent::Agent(const Settings& settings, std::vector<ServerProcess> processes)
    : settings_(settings),
      capture_(settings, *this),
      last_tick_(Clock::now()),
      next_tick_(last_tick_ + kTick),
      next_slot_(last_tick_ + kSlot) {
  for (ServerProcess& process : processes) watch(std::move(process));
}

void Agent::watch(ServerProcess process) {
  const int pid = process.pid();
  const Listener& listener = process.listener();
  std::string label = listener.port ? std::to_string(listener.port) : escape(listener.address);
  const auto has_label = [&](const auto& other) { return other.second.analysis.server() == label; };
  if (std::ranges::any_of(servers_, has_label))
    label = fmt::format("{}:{}", listener.address, label);
  capture_.watch(pid, listener.port);
  capture_.set_older_sockets(pid, sockets_of(pid).unix_connections);
  process.take_cpu_seconds();
  log::info(fmt::format("watching {} {} (pid {}) with the {} hook", process.program(), label, pid,
                        capture_.hook_name()));
  servers_.emplace(pid, Server{std::move(process), Analysis(label, settings_)});
}

Agent::Server* Agent::server_of(int pid) {
  const auto found = servers_.find(pid);
  return found == servers_.end() ? nullptr : &found->second;
}

void Agent::take_request(const RequestSample& request) {
  Server* server = server_of(request.pid);
  if (!server) return;
  server->samples += 0.25;  // beside that of its keys, a request's own cost is small
  server->analysis.recorder().take_request(request);
}

void Agent::take_key(const RequestSample& request, const KeySample& key) {
  Server* server = server_of(request.pid);
  if (!server) return;
  server->samples += 0.75;
  server->analysis.recorder().take_key(request, key);
}

void Agent::take_blindness(int pid, const Blindness& blindness) {
  if (Server* server = server_of(pid)) server->analysis.recorder().take_blindness(blindness);
}

Agent::Progress Agent::advance() {
  Progress progress;
  const auto now = Clock::now();
  const auto drain_within = capture_.drain();
  if (now >= next_tick_) {
    end_tick(now, progress.changes);
    schedule(next_tick_, kTick, now);
    if (now + kTick / 2 >= next_slot_) {
      end_slot(progress.changes);
      schedule(next_slot_, kSlot, now);
      progress.slot_ended = true;
    }
  }
  progress.next = drain_within < kTick ? std::min(now + drain_within, next_tick_) : next_tick_;
  return progress;
}

void Agent::end_tick(Clock::time_point now, std::vector<Change>& changes) {
  const double seconds =
      std::chrono::duration<double>(now - std::exchange(last_tick_, now)).count();
  const WallTime wall_time = std::chrono::system_clock::now();
  for (auto& [pid, server] : servers_) {
    const double cpu_seconds = server.up ? server.process.take_cpu_seconds() : 0;
    if (server.up) capture_.regulate(pid, {seconds, cpu_seconds, std::exchange(server.samples, 0)});
    append(changes, server.analysis.end_tick(seconds, cpu_seconds, wall_time));
  }
}

void Agent::end_slot(std::vector<Change>& changes) {
  const WallTime wall_time = std::chrono::system_clock::now();
  for (auto& [pid, server] : servers_) {
    if (server.up && server.process.has_exited()) {
      server.up = false;
      capture_.unwatch(pid);
      log::warning(fmt::format("server {} (pid {}) has exited", server.analysis.server(), pid));
    }
    append(changes, server.analysis.end_slot(wall_time));
  }
}

void Agent::finish() {
  const auto now = Clock::now();
  capture_.finish();
  const std::chrono::duration<double> elapsed = now - last_tick_;
  for (auto& [pid, server] : servers_)
    server.analysis.finish(elapsed.count(), server.process.take_cpu_seconds());
}

Snapshot Agent::snapshot() const {
  Snapshot snapshot{.taken = std::chrono::system_clock::now(),
                    .hook = std::string(capture_.hook_name())};
  for (const auto& [pid, server] : servers_) {
    ServerView& view = snapshot.servers.emplace_back(server.analysis.view());
    view.pid = pid;
    view.up = server.up;
    snapshot.duration_seconds = std::max(snapshot.duration_seconds, view.seconds);
  }
  return snapshot;
}

bool Agent::any_server_up() const {
  return std::ranges::any_of(servers_, [](const auto& entry) { return entry.second.up; });
}

}  // namespace hotkeyd
