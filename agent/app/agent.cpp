#include "app/agent.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "app/heap.hpp"
#include "base/own_usage.hpp"

namespace hotkeyd {
namespace {

constexpr double kCpuShare = 0.05;
constexpr double kCpuSharePerServer = 0.004;
constexpr double kMostCpuShare = 0.8;  // one thread does the work, and must be able to exceed it
constexpr double kMemoryBytes = 96e6;
constexpr double kMemoryBytesPerServer = 3e6;
// All servers share one intake. Each further one adds enough to tell a key at the rate threshold
// from noise.
constexpr double kSamplesPerFurtherServer = 1'000;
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
      capture_(settings, *this, [this](const hk_chunk& header, std::span<const std::byte> body) {
        if (const auto found = running_.find(header.pid); found != running_.end())
          found->second->cpu_tap().take_chunk(header, body);
      }) {}

void Agent::start() {
  trim_the_heap();  // libbpf has freed its copy of the kernel's types
  discovery_.scan();
  std::vector<Change> none;
  follow_discovery(Clock::now(), none);
  last_tick_ = last_interval_ = Clock::now();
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
  const auto now = Clock::now();
  const auto drain_within = capture_.drain();
  if (now >= next_tick_) {
    progress.interval_ended = now + kTick / 2 >= next_interval_;
    end_tick(now, progress.interval_ended, progress.changes);
    schedule(next_tick_, kTick, now);
    if (progress.interval_ended) {
      end_interval(now, progress.changes);
      schedule(next_interval_, kInterval, now);
    }
  }
  progress.next = drain_within < kTick ? std::min(now + drain_within, next_tick_) : next_tick_;
  return progress;
}

// The samples a second that any one server may send.
double Agent::allowance() const {
  std::vector<double> demands;
  demands.reserve(running_.size());
  for (const auto& [pid, server] : running_)
    if (server->tap().demand() >= 1) demands.push_back(server->tap().demand());
  const double further = std::max(static_cast<double>(demands.size()) - 1, 0.0);
  const double total = kMostSamplesPerSecond + (kSamplesPerFurtherServer * further);
  return std::min(fair_share(std::move(demands), total), kMostSamplesPerSecond);
}

void Agent::end_tick(Clock::time_point now, bool ends_interval, std::vector<Change>& changes) {
  const Server::Tick tick{take_seconds(last_tick_, now), ends_interval, WallTime::clock::now(),
                          governor_.restraint(), allowance()};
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
  const auto servers = static_cast<double>(servers_.size());
  Governor::Budget budget{settings_.max_cpu, settings_.max_memory.value_or(
                                                 kMemoryBytes + (kMemoryBytesPerServer * servers))};
  // Whoever fixes the period has chosen to pay for it.
  if (!budget.cpu_share && !settings_.exact && !settings_.sample_every)
    budget.cpu_share = std::min(kCpuShare + (kCpuSharePerServer * servers), kMostCpuShare);
  // Or memory that a busy spell had needed would count against the budget for good.
  if (now >= next_trim_) {
    trim_the_heap();
    next_trim_ = now + kTrimEvery;
  }
  // Only this thread's time counts, or a busy scraper could make the agent pause.
  const double cpu_seconds = thread_cpu_seconds();
  governor_.update({take_seconds(last_interval_, now),
                    cpu_seconds - std::exchange(own_cpu_seconds_, cpu_seconds), resident_bytes()},
                   budget);
  // At once, so that a pause is never announced while samples still come.
  if (governor_.restraint().paused)
    for (const auto& [pid, server] : running_) server->tap().stop_sampling();
}

void Agent::remove_uprobes() {
  for (const auto& [pid, server] : running_) server->tap().stop_reading_tls();
  for (const auto& [pid, server] : running_) server->tap().wait_until_tls_is_off();
}

void Agent::suspend() {
  for (const auto& [pid, server] : running_) server->tap().stop_sampling();
  remove_uprobes();
}

void Agent::finish() {
  const double seconds = take_seconds(last_tick_, Clock::now());
  capture_.probes().detach();
  remove_uprobes();
  capture_.finish();
  for (auto& [label, server] : servers_) server.finish(seconds);
}

Snapshot Agent::snapshot() const {
  Snapshot snapshot{.taken = std::chrono::system_clock::now(),
                    .hook = std::string(capture_.hook_name()),
                    .restraint = governor_.restraint()};
  for (const auto& [label, server] : servers_) {
    const ServerView& view = snapshot.servers.emplace_back(server.view());
    snapshot.duration_seconds = std::max(snapshot.duration_seconds, view.seconds);
  }
  return snapshot;
}

}  // namespace hotkeyd
