#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "discovery/labels.hpp"
#include "discovery/server_process.hpp"
#include "model/settings.hpp"

namespace hotkeyd {

// Which servers run here and are to be watched, and under which labels.
class Discovery {
 public:
  using Clock = std::chrono::steady_clock;

  // Opens the servers given by --pid. Throws Failure if one of them is none.
  explicit Discovery(const Settings& settings);

  // Without --pid: looks through all processes. Later ones come through note_arrival().
  void scan();
  void note_arrival(int pid, Clock::time_point now);

  // Returns whether labels() or a server's ports have changed.
  bool update(Clock::time_point now);

  // By process id.
  [[nodiscard]] const std::map<int, std::string>& labels() const { return labels_; }
  ServerProcess& process(int pid) { return processes_.at(pid); }

 private:
  bool admit(int pid, ListenerTables& tables);
  void add(ServerProcess process);
  [[nodiscard]] bool is_selected(const ServerProcess& process) const;
  int next_to_relist(Clock::time_point now);
  void relabel();

  bool given_by_pid_;
  std::vector<std::uint16_t> ports_;
  std::map<int, ServerProcess> processes_;  // also those that --port leaves out, as ports change
  std::map<int, Whereabouts> whereabouts_;
  std::map<int, Clock::time_point> arrivals_;  // until when
  Clock::time_point next_refresh_;
  Clock::time_point next_relist_;
  int last_relisted_ = 0;
  Labels labeller_;
  std::map<int, std::string> labels_;
  bool changed_ = false;
};

}  // namespace hotkeyd
