#include "app/server.hpp"

#include <utility>

namespace hotkeyd {

bool Server::watch(ServerProcess& process, Capture& capture, bool paused) {
  const int pid = process.pid();
  auto tap = Tap::open(capture, pid, process.ports(), paused, analysis_.recorder());
  if (!tap) return false;
  tap->set_older_sockets(unix_connections_of(pid));
  if (reads_tls_) tap->read_tls(process.tls_library());
  auto cpu_tap = std::make_unique<CpuTap>(capture.probes(), tap->shared(), analysis_.recorder());
  process.take_cpu_seconds();
  running_.emplace(Running{&process, std::move(tap), std::move(cpu_tap), MainThread(pid)});
  exited_.reset();

  ServerFacts& facts = analysis_.facts();
  facts.pid = pid;
  facts.program = process.program();
  facts.up = true;
  facts.cpu_obstacle = running_->cpu_tap->obstacle();
  follow_changes(facts.server);
  return true;
}

void Server::follow_changes(std::string label) {
  const ServerProcess& process = *running_->process;
  tap().set_ports(process.ports());
  ServerFacts& facts = analysis_.facts();
  facts.server = std::move(label);
  facts.cluster = process.is_cluster_node();
  facts.uses_io_uring = process.uses_io_uring();
}

std::vector<Change> Server::take_exit(Clock::time_point now) {
  tap().finish(0);
  running_.reset();
  exited_ = now;
  return analysis_.take_exit(WallTime::clock::now());
}

// Asking /proc has a cost. So it is asked once an interval, and in between only while a spell might
// be taken for cooled.
void Server::poll_main_thread(Vitals& vitals, bool ends_interval) {
  Running& running = *running_;
  running.cpu_seconds += vitals.cpu_seconds;
  running.unpolled_seconds += vitals.seconds;
  if (ends_interval || (analysis_.has_spells_going_on() && !tap().has_samples()) ||
      running.stuck_seconds > 0) {
    const double seconds = std::exchange(running.unpolled_seconds, 0);
    running.stuck_seconds = running.main_thread.is_stuck() ? running.stuck_seconds + seconds : 0;
  }
  vitals.stuck_seconds = running.stuck_seconds;

  constexpr double kClockResolution = 0.01;
  if (ends_interval && running.cpu_seconds >= kClockResolution) {
    vitals.main_thread_seconds = running.main_thread.take_cpu_seconds();
    running.cpu_seconds = 0;
  }
}

std::vector<Change> Server::end_tick(const Tick& tick) {
  Vitals vitals{.seconds = tick.seconds};
  if (running_) {
    if (tick.ends_interval || tap().is_active())
      vitals.cpu_seconds = running_->process->take_cpu_seconds();
    vitals.sample_weight = tap().sample_weight();
    poll_main_thread(vitals, tick.ends_interval);
    tap().regulate(tick.seconds, vitals.cpu_seconds, tick.restraint, tick.allowance);
    cpu_tap().regulate(tick.seconds, tap().saw_encrypted_traffic());
  }
  return analysis_.end_tick(vitals, tick.now);
}

std::vector<Change> Server::end_interval(WallTime now) {
  if (running_) analysis_.facts().cpu_obstacle = cpu_tap().obstacle();
  if (running_ && reads_tls_) {
    // A module can bring TLS in at any time.
    if (tap().lacks_tls_library()) tap().read_tls(running_->process->tls_library());
    analysis_.facts().tls_obstacle = tap().tls_obstacle();
  }
  return analysis_.end_interval(now);
}

void Server::finish(double seconds) {
  Vitals vitals{.seconds = seconds};
  if (running_) {
    tap().finish(seconds);
    vitals.cpu_seconds = running_->process->take_cpu_seconds();
    poll_main_thread(vitals, true);
    analysis_.facts().tls_obstacle = tap().tls_obstacle();
  }
  analysis_.finish(vitals, WallTime::clock::now());
}

}  // namespace hotkeyd
