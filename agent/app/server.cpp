#include "app/server.hpp"

#include <utility>

namespace hotkeyd {
namespace {

// In seconds, that one look may stand for.
constexpr double kLongestGap = 1;
constexpr double kLongestProbedGap = 6;

}  // namespace

bool Server::watch(ServerProcess& process, Capture& capture) {
  const int pid = process.pid();
  auto tap = Tap::open(capture, pid, process.ports(), analysis_.recorder());
  if (!tap) return false;
  if (reads_tls_) tap->read_tls(process.tls_library());
  tap->load().has_tls = reads_tls_;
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
  Vitals none;
  tap().end_tick(none);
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

void Server::sample_throughout(const Plan::Server& plan) {
  running_->mode = Running::Mode::throughout;
  tap().set_probes(plan.probes);
  tap().start(plan);
}

void Server::await_look(const Plan::Server& plan) {
  running_->plan = plan;
  if (std::exchange(running_->mode, Running::Mode::in_looks) == Running::Mode::in_looks) return;
  running_->accounted = read_io();
  running_->owed = running_->latest_all = {};
}

void Server::pause() {
  running_->mode = Running::Mode::paused;
  tap().lose_track();
}

void Server::prepare_look() { tap().set_probes(running_->plan.probes); }

void Server::open_window() {
  if (!running_->plan.sampled) return;
  running_->window_start = read_io();
  tap().start(running_->plan);
}

void Server::close_window() {
  Running& running = *running_;
  if (!running.plan.sampled) return;
  const Reading end = read_io();
  tap().stop();
  const auto seconds_since = [&](const Reading& start) {
    return std::chrono::duration<double>(end.time - start.time).count();
  };
  Look look{seconds_since(running.accounted),
            end.io.since(running.accounted.io),
            seconds_since(running.window_start),
            end.io.since(running.window_start.io),
            tap().are_probes_on(),
            running.owed};

  // One look cannot stand for long, as after the agent was stopped.
  const double most_seconds =
      look.window_seconds + (running.sat_out ? kLongestProbedGap : kLongestGap);
  if (look.seconds > most_seconds) {
    tap().take_blindness(0, {.paused_seconds = look.seconds - most_seconds});
    look.all = {};
    look.all.add(look.window, most_seconds / look.window_seconds);
    look.seconds = most_seconds;
  }
  tap().weigh(look);
  running.owed = look.still_owed(std::exchange(running.latest_all, look.all));
  running.accounted = end;
  running.sat_out = false;
}

// Of a server that sits looks out. The next one that it joins stands for only the last seconds.
void Server::give_up_on_old_time(double most_seconds) {
  running_->sat_out = true;
  Reading& accounted = running_->accounted;
  const double seconds = std::chrono::duration<double>(Clock::now() - accounted.time).count();
  if (seconds <= most_seconds) return;
  const double excess = seconds - most_seconds;
  tap().take_blindness(0, {.unprobed_seconds = excess});
  accounted.io.add(read_io().io.since(accounted.io), excess / seconds);
  accounted.time +=
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(excess));
}

Vitals Server::take_vitals(double seconds, bool ends_interval) {
  Vitals vitals{.seconds = seconds};
  if (!running_) return vitals;
  const Running::Mode mode = running_->mode;
  if (ends_interval || tap().is_active() || mode == Running::Mode::in_looks)
    vitals.cpu_seconds = running_->process->take_cpu_seconds();
  poll_main_thread(vitals, ends_interval);
  if (mode == Running::Mode::paused) tap().take_blindness(0, {.paused_seconds = seconds});
  if (mode == Running::Mode::in_looks && !running_->plan.sampled)
    give_up_on_old_time(kLongestProbedGap - kLongestGap);
  tap().end_tick(vitals);
  cpu_tap().regulate(seconds, tap().saw_encrypted_traffic() || tap().load().has_tls);
  return vitals;
}

std::vector<Change> Server::end_tick(const Tick& tick) {
  return analysis_.end_tick(take_vitals(tick.seconds, tick.ends_interval), tick.now);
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
  if (running_) {
    if (running_->mode == Running::Mode::in_looks && !running_->plan.sampled)
      give_up_on_old_time(0);
    analysis_.facts().tls_obstacle = tap().tls_obstacle();
  }
  analysis_.finish(take_vitals(seconds, true), WallTime::clock::now());
}

}  // namespace hotkeyd
