#include "app/agent.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "app/heap.hpp"
#include "base/own_usage.hpp"

namespace hotkeyd {
namespace {

constexpr std::chrono::seconds kTrimEvery{10};

void append(std::vector<Change>& changes, std::vector<Change> more) {
  std::ranges::move(more, std::back_inserter(changes));
}

// Keeps to the beat, but does not make up for beats that were missed.
void schedule(Agent::Clock::time_point& next, Agent::Clock::duration beat,
              Agent::Clock::time_point now) {
  next += beat;
  if (next < now + beat / 2) next = now + beat;
}

double take_seconds(Agent::Clock::time_point& since, Agent::Clock::time_point now) {
  return std::chrono::duration<double>(now - std::exchange(since, now)).count();
}

}  // namespace

Agent::Agent(const Settings& settings)
    : settings_(settings),
      discovery_(settings),
      capture_(settings, *this,
               [this](const hk_chunk& header, std::span<const std::byte> body) {
                 if (const auto found = running_.find(header.pid); found != running_.end())
                   found->second->cpu_tap().take_chunk(header, body);
               }),
      controller_(settings,
                  Controller::prices_of(capture_.probes().hook(), capture_.probes().uprobe_kind() ==
                                                                      UprobeKind::multi_link)) {}

void Agent::start() {
  trim_the_heap();  // libbpf has freed its copy of the kernel's types
  discovery_.scan();
  std::vector<Change> none;
  follow_discovery(Clock::now(), none);
  capture_.probes().take_entries();
  attached_until_ = last_tick_ = last_interval_ = Clock::now();
  next_tick_ = last_tick_ + kTick;
  next_interval_ = last_tick_ + kInterval;
  own_cpu_seconds_ = thread_cpu_seconds();
}

Tap* Agent::tap_of(int pid) {
  const auto found = running_.find(pid);
  return found == running_.end() ? nullptr : &found->second->tap();
}

void Agent::take_request(const RequestSample& request) {
  if (Tap* tap = tap_of(request.pid)) tap->take_request(request);
}

void Agent::take_key(const RequestSample& request, const KeySample& key) {
  if (Tap* tap = tap_of(request.pid)) tap->take_key(request, key);
}

void Agent::take_blindness(int pid, const Blindness& blindness) {
  if (Tap* tap = tap_of(pid)) tap->take_blindness(pid, blindness);
}

Agent::Progress Agent::advance() {
  Progress progress;
  // Between looks there is next to nothing to drain, and a look ends each tick.
  if (is_looking() && Clock::now() >= next_tick_) look();
  const auto now = Clock::now();
  const auto drain_within = capture_.drain();

  if (now >= next_tick_) {
    const auto& looks = controller_.latest().looks;
    const std::chrono::duration<double> tick =
        is_looking() ? std::chrono::duration<double>(looks->cycle_seconds) : kTick;
    progress.interval_ended = now + tick / 2 >= next_interval_;
    end_tick(now, progress.interval_ended, progress.changes);
    if (progress.interval_ended) {
      end_interval(now, progress.changes);
      schedule(next_interval_, kInterval, now);
    }
    schedule(next_tick_, kTick, now);
    follow_plan(now);
  }
  progress.next =
      drain_within < kTick && !is_looking() ? std::min(now + drain_within, next_tick_) : next_tick_;
  return progress;
}

void Agent::end_tick(Clock::time_point now, bool ends_interval, std::vector<Change>& changes) {
  const Server::Tick tick{take_seconds(last_tick_, now), ends_interval, WallTime::clock::now()};
  usage_.seconds = tick.seconds;
  for (auto& [label, server] : servers_) append(changes, server.end_tick(tick));
}

void Agent::end_interval(Clock::time_point now, std::vector<Change>& changes) {
  const WallTime wall_time = std::chrono::system_clock::now();
  for (auto& [label, server] : servers_) append(changes, server.end_interval(wall_time));
  // Fewer samples would not make discovery cheaper, and a wave of restarts must not cause a pause.
  const double before = thread_cpu_seconds();
  follow_discovery(now, changes);
  own_cpu_seconds_ += thread_cpu_seconds() - before;
  govern(now);
}

void Agent::govern(Clock::time_point now) {
  // Or memory that a busy spell had needed would count against the budget for good.
  if (now >= next_trim_) {
    trim_the_heap();
    next_trim_ = now + kTrimEvery;
  }
  // Only this thread's time counts, or a busy scraper could make the agent pause.
  const double cpu_seconds = thread_cpu_seconds();
  controller_.govern({take_seconds(last_interval_, now),
                      cpu_seconds - std::exchange(own_cpu_seconds_, cpu_seconds), resident_bytes()},
                     servers_.size());
}

void Agent::suspend() {
  pause();
  TlsProbes::wait_until_off();
}

void Agent::finish() {
  if (is_looking()) look();
  const double seconds = take_seconds(last_tick_, Clock::now());
  take_entries();
  capture_.probes().detach();
  for (const auto& [pid, server] : running_) server->tap().set_probes(false);
  TlsProbes::wait_until_off();
  capture_.finish();
  for (auto& [label, server] : servers_) server.finish(seconds);
}

Snapshot Agent::snapshot() const {
  Snapshot snapshot{.taken = std::chrono::system_clock::now(),
                    .hook = std::string(capture_.hook_name()),
                    .restraint = controller_.latest().restraint,
                    .attached_seconds = attached_seconds_,
                    .looks = looks_};
  for (const auto& [label, server] : servers_) {
    const ServerView& view = snapshot.servers.emplace_back(server.view());
    snapshot.duration_seconds = std::max(snapshot.duration_seconds, view.seconds);
  }
  return snapshot;
}

}  // namespace hotkeyd
