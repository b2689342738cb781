#include "watchers.hpp"

#include <sys/socket.h>

#include <nlohmann/json.hpp>
#include <thread>

namespace hotkeyd::bench {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

Words joined(Words head, const Words& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

class Hotkeys {
 public:
  Hotkeys(const Server& server, const Words& options) : connection_(server.connect()) {
    connection_.call(joined({"HOTKEYS", "START", "METRICS", "2", "CPU", "NET"}, options));
  }

  // A server that stayed watched would spoil every later figure, so a failure here is fatal.
  ~Hotkeys() {
    connection_.call({"HOTKEYS", "STOP"});
    connection_.call({"HOTKEYS", "RESET"});
  }

 private:
  Connection connection_;
};

// The cheapest client MONITOR can have: it throws away what it reads.
class Monitor {
 public:
  explicit Monitor(const Server& server) : connection_(server.connect()) {
    connection_.call({"MONITOR"});
    reader_ = std::jthread([socket = connection_.descriptor()] {
      std::vector<char> buffer(1 << 20);
      while (recv(socket, buffer.data(), buffer.size(), 0) > 0) continue;
    });
  }

  ~Monitor() { shutdown(connection_.descriptor(), SHUT_RDWR); }

 private:
  Connection connection_;
  std::jthread reader_;
};

std::shared_ptr<void> start_hotkeys(const Server& server) {
  return std::make_shared<Hotkeys>(server, Words{});
}

std::shared_ptr<void> start_sampled_hotkeys(const Server& server) {
  return std::make_shared<Hotkeys>(server, Words{"SAMPLE", "100"});
}

std::shared_ptr<void> start_monitor(const Server& server) {
  return std::make_shared<Monitor>(server);
}

}  // namespace

Agent::Agent(const std::string& program, const Words& options, const Server& server)
    : process_({.command = joined({program, "--pid", std::to_string(server.process().pid()),
                                   "--duration", "3600s", "--json"},
                                  options),
                .output = &report_,
                .errors = &log_}) {
  while (log_.text().find("watching") == std::string::npos) {
    if (!process_.running() || Clock::now() > launched_ + 60s) {
      throw std::runtime_error("hotkeyd did not start: " + log_.text());
    }
    std::this_thread::sleep_for(2ms);
  }
  start_time_ = Clock::now() - launched_;
}

AgentReport Agent::stop() {
  AgentReport result{.peak_resident_mebibytes = process_.peak_resident_mebibytes()};
  if (!process_.stop()) throw std::runtime_error("hotkeyd failed: " + log_.text());
  const auto report = nlohmann::json::parse(report_.text());
  const auto& server = report.at("servers").at(0);
  result.hook = report.at("hook");
  result.attached_seconds = report.at("attached_seconds");
  result.looks = report.at("looks");
  result.seconds = report.at("duration_seconds");
  result.sample_ratio = server.at("coverage").at("sample_ratio");
  result.unseen_ratio = server.at("coverage").at("unseen_ratio");
  for (const auto& row : server.at("keys")) result.counts[row.at("key")] = row.at("count");
  return result;
}

// The report shortens a long name, but the workload's keys differ in their first bytes.
double AgentReport::count_of(const std::string& key) const {
  const std::string head = key.substr(0, 16);
  const auto row = counts.lower_bound(head);
  return row != counts.end() && row->first.starts_with(head) ? row->second : 0;
}

std::vector<Peer> all_peers() {
  return {{"`HOTKEYS`", start_hotkeys},
          {"`SAMPLE 100`", start_sampled_hotkeys},
          {"`MONITOR`", start_monitor}};
}

}  // namespace hotkeyd::bench
