#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server.hpp"

namespace hotkeyd::bench {

struct AgentReport {
  std::string hook;
  double seconds = 0;
  double peak_resident_mebibytes = 0;
  double sample_ratio = 0;
  double unseen_ratio = 0;
  double attached_seconds = 0;
  double looks = 0;
  std::map<std::string, double> counts;

  double count_of(const std::string& key) const;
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

// A way that Redis itself has to watch a server. It watches for as long as the result lives.
struct Peer {
  std::string title;
  std::shared_ptr<void> (*start)(const Server&) = nullptr;
};

std::vector<Peer> all_peers();

}  // namespace hotkeyd::bench
