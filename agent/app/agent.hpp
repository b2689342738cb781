#pragma once

#include <chrono>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "app/capture.hpp"
#include "app/server.hpp"
#include "discovery/discovery.hpp"
#include "model/settings.hpp"
#include "model/snapshot.hpp"
#include "sampling/controller.hpp"

namespace hotkeyd {

// The watched servers: passes each one's samples from capture to its analysis.
class Agent : private SampleSink {
 public:
  using Clock = std::chrono::steady_clock;

  // Attaches the hooks. Nothing is watched until start().
  explicit Agent(const Settings& settings);
  void start();

  // Does what is due, and returns when to come back.
  struct Progress {
    std::vector<Change> changes;
    bool interval_ended = false;
    Clock::time_point next;
  };
  Progress advance();
  // Pauses until the next tick, since a stopped process can neither judge nor keep to a budget.
  void suspend();
  // Stops capturing, and takes in what was under way.
  void finish();

  [[nodiscard]] Snapshot snapshot() const;
  [[nodiscard]] bool any_server_up() const { return !running_.empty(); }

 private:
  using Servers = std::map<std::string, Server>;

  void take_request(const RequestSample& request) override;
  void take_key(const RequestSample& request, const KeySample& key) override;
  void take_blindness(int pid, const Blindness& blindness) override;
  Tap* tap_of(int pid);

  void follow_discovery(Clock::time_point now, std::vector<Change>& changes);
  void watch(int pid, const std::string& label);
  void relabel();
  void forget_exited(Clock::time_point now);
  void end_tick(Clock::time_point now, bool ends_interval, std::vector<Change>& changes);
  void end_interval(Clock::time_point now, std::vector<Change>& changes);

  // In agent_looks.cpp.
  void follow_plan(Clock::time_point now);
  void pause();
  void take_hook_off();
  void set_attached(bool attached);
  void look();
  void take_entries();
  [[nodiscard]] bool is_looking() const { return controller_.latest().looks && !paused_; }

  void govern(Clock::time_point now);

  const Settings& settings_;
  Discovery discovery_;
  Capture capture_;
  Servers servers_;
  std::map<int, Server*> running_;  // by process id
  Controller controller_;
  Controller::Usage usage_;  // of this tick so far
  bool paused_ = false;
  Clock::time_point attached_until_;  // as far as it is accounted for
  double attached_seconds_ = 0;
  std::uint64_t looks_ = 0;
  std::minstd_rand random_{std::random_device{}()};
  Clock::time_point last_tick_;
  Clock::time_point last_interval_;
  Clock::time_point next_tick_;
  Clock::time_point next_interval_;
  Clock::time_point next_trim_;
  double own_cpu_seconds_ = 0;
};

}  // namespace hotkeyd
