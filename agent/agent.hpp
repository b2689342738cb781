#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <vector>

#include "analysis.hpp"
#include "capture/capture.hpp"
#include "discovery/server_process.hpp"
#include "model/settings.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd {

// The watched servers: passes each one's samples from capture to its analysis.
class Agent : private SampleSink {
 public:
  using Clock = std::chrono::steady_clock;

  Agent(const Settings& settings, std::vector<ServerProcess> processes);

  // Does what is due, and returns when to come back.
  struct Progress {
    std::vector<Change> changes;
    bool slot_ended = false;
    Clock::time_point next;
  };
  Progress advance();
  // Stops capturing, and takes in what was under way.
  void finish();

  [[nodiscard]] Snapshot snapshot() const;
  [[nodiscard]] bool any_server_up() const;

 private:
  struct Server {
    ServerProcess process;
    Analysis analysis;
    bool up = true;
    double samples = 0;  // in this tick
  };

  void take_request(const RequestSample& request) override;
  void take_key(const RequestSample& request, const KeySample& key) override;
  void take_blindness(int pid, const Blindness& blindness) override;
  Server* server_of(int pid);

  void watch(ServerProcess process);
  void end_tick(Clock::time_point now, std::vector<Change>& changes);
  void end_slot(std::vector<Change>& changes);

  const Settings& settings_;
  std::map<int, Server> servers_;
  Capture capture_;
  Clock::time_point last_tick_;
  Clock::time_point next_tick_;
  Clock::time_point next_slot_;
};

}  // namespace hotkeyd
