// The part of Agent that carries out the controller's plan.
#include "app/agent.hpp"

#include <thread>

#include "base/own_usage.hpp"

namespace hotkeyd {
namespace {

using Seconds = std::chrono::duration<double>;

// A look waits this long for its last replies, unless that costs as much as its window did.
constexpr Seconds kLongestTail{0.1};
constexpr Seconds kFirstWait{0.0003};

}  // namespace

// Accounts for the time attached, and the entries, up to now.
void Agent::take_entries() {
  const auto now = Clock::now();
  const double seconds = Seconds(now - std::exchange(attached_until_, now)).count();
  if (!capture_.probes().is_attached()) return;
  static const double cores = std::max(std::thread::hardware_concurrency(), 1U);
  const Probes::Entries entries = capture_.probes().take_entries();
  usage_.entries += std::max(entries.busiest, entries.all / cores);
  usage_.attached_seconds += seconds;
  attached_seconds_ += seconds;
}

void Agent::set_attached(bool attached) {
  if (attached == capture_.probes().is_attached()) return;
  take_entries();
  const double before = thread_cpu_seconds();
  capture_.probes().set_attached(attached);
  usage_.switching_seconds += thread_cpu_seconds() - before;
  attached_until_ = Clock::now();
}

void Agent::take_hook_off() {
  if (!capture_.probes().is_attached()) return;
  for (const auto& [pid, server] : running_) server->tap().lose_track();
  set_attached(false);
  capture_.drain();
  capture_.end_look();
}

void Agent::pause() {
  paused_ = true;
  for (const auto& [pid, server] : running_) server->pause();
  take_hook_off();
}

void Agent::follow_plan(Clock::time_point now) {
  take_entries();
  std::vector<ServerLoad*> loads;
  loads.reserve(running_.size());
  for (const auto& [pid, server] : running_) loads.push_back(&server->tap().load());
  const Plan& plan = controller_.plan(std::exchange(usage_, {}), loads);

  paused_ = plan.restraint.paused;
  if (!paused_ && !plan.looks) set_attached(true);
  if (paused_ || (!plan.looks && !capture_.probes().is_attached())) {
    pause();
    return;
  }
  if (plan.looks) {
    take_hook_off();
    // At random, so that no client's rhythm can keep in step with the looks.
    const double gap = std::max(plan.looks->cycle_seconds - plan.looks->window_seconds, 0.0);
    next_tick_ = now + std::chrono::duration_cast<Clock::duration>(
                           Seconds(gap * std::uniform_real_distribution(0.6, 1.4)(random_)));
  }
  for (auto part = plan.servers.begin(); const auto& [pid, server] : running_) {
    if (plan.looks)
      server->await_look(*part++);
    else
      server->sample_throughout(*part++);
  }
}

void Agent::look() {
  set_attached(true);
  if (!capture_.probes().is_attached()) {
    pause();
    return;
  }
  ++looks_;
  const Seconds window(controller_.latest().looks->window_seconds);
  for (const auto& [pid, server] : running_) server->prepare_look();
  for (const auto& [pid, server] : running_) server->open_window();
  std::this_thread::sleep_for(window);
  for (const auto& [pid, server] : running_) server->close_window();

  take_entries();
  const double window_entries = usage_.entries;
  const auto tail_ends = Clock::now() + kLongestTail;
  for (Seconds wait = kFirstWait;; wait *= 1.5) {
    capture_.drain();
    take_entries();
    if (!capture_.awaits_anything() || usage_.entries > 2 * window_entries ||
        Clock::now() > tail_ends)
      break;
    std::this_thread::sleep_for(wait);
  }
  take_hook_off();
  // By its cost, since a server that is stuck in a command makes the tail long but not dear.
  usage_.tail_seconds =
      window.count() * std::min(ratio(usage_.entries - window_entries, window_entries), 1.0);
}

}  // namespace hotkeyd
