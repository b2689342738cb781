#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server.hpp"

namespace hotkeyd::bench {

struct AgentReport {
  std::string hook;
  double peak_resident_mebibytes = 0;
  double sample_ratio = 0;
  double lost_samples = 0;
  std::map<std::string, double> counts;
};

// hotkeyd, watching one server from when the constructor returns.
class Agent {
 public:
  Agent(const std::string& program, const std::vector<std::string>& options, const Server& server);

  Seconds start_time() const { return start_time_; }

  // The share of a core that the agent takes while `work` runs.
  double cpu_share_during(const auto& work) const {
    const auto started = Clock::now();
    const Seconds before = process_.cpu_time();
    work();
    return (process_.cpu_time() - before) / (Clock::now() - started);
  }

  AgentReport stop();

 private:
  Clock::time_point launched_ = Clock::now();
  Output report_;
  Output log_;
  Process process_;
  Seconds start_time_{};
};

// One way to watch a server: hotkeyd with some options, or a command to Redis itself.
struct Watcher {
  std::string name;   // on the command line
  std::string title;  // in the tables
  std::optional<std::vector<std::string>> agent_options;
  // Without agent options: watches for as long as the result lives.
  std::shared_ptr<void> (*start)(const Server&) = nullptr;
  Transport transport = Transport::tcp;
  bool costs_in_bursts = false;
};

const std::vector<Watcher>& all_watchers();

}  // namespace hotkeyd::bench
