#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/log.hpp"

namespace hotkeyd {

enum class Task : std::uint8_t { watch, check, history };
enum class Hook : std::uint8_t { automatic, socket, syscall };

struct ListenAddress {
  std::string host = "127.0.0.1";  // a numeric IPv4 or IPv6 address, without brackets
  std::uint16_t port = 9379;
};

struct Thresholds {
  double rate = 1000;           // requests a second, for an outlier
  double rate_alone = 5000;     // requests a second, whatever the other keys do
  double outlier_ratio = 10;    // times the median of the other busiest keys
  double outlier_spread = 3;    // robust deviations above that median
  double bandwidth = 10e6;      // bytes a second
  double busy_rate = 500;       // requests a second, from which misses and surges count
  double miss_ratio = 0.15;     // of a key's reads
  double surge_ratio = 5;       // times a key's usual share
  double cpu = 0.2;             // of a core
  double stall_seconds = 0.25;  // that one command holds the server
  double dominant_share = 0.5;  // of all accesses, for a pattern

  // Of the score.
  double count_weight = 0.3;
  double rate_weight = 0.4;
  double miss_weight = 0.3;
};

struct HistorySettings {
  std::string directory = "/var/lib/hotkeyd";
  std::chrono::milliseconds age = std::chrono::days(30);
  double bytes = 100e6;
};

// What `hotkeyd history` is asked. Times count back from now.
struct HistoryQuery {
  std::optional<std::chrono::milliseconds> since;
  std::optional<std::chrono::milliseconds> until;
  std::optional<std::string> server;
  std::optional<std::string> key;  // a shell pattern
  bool summary = false;
};

struct FeedAddress {
  std::string host;
  std::uint16_t port = 6379;
  int database = 0;
  std::string user;
  std::string password;
};

// The options, validated.
struct Settings {
  Task task = Task::watch;
  std::vector<int> pids;
  std::vector<std::uint16_t> ports;
  std::optional<std::chrono::milliseconds> duration;
  bool json = false;
  std::optional<ListenAddress> listen;  // as given; the default depends on the kind of run
  bool web = false;
  std::optional<std::string> html;  // where a --duration run writes the page
  HistorySettings history;
  HistoryQuery query;
  std::optional<FeedAddress> feed;
  std::size_t top = 20;
  std::chrono::milliseconds window = std::chrono::seconds(10);
  bool exact = false;
  std::optional<std::uint32_t> sample_every;  // a fixed period in place of following the load
  Hook hook = Hook::automatic;
  bool tls = false;
  std::optional<double> max_cpu;     // of a core; the default depends on the number of servers
  std::optional<double> max_memory;  // likewise, in bytes
  bool reveal_keys = false;
  log::Level log_level = log::Level::info;
  Thresholds thresholds;
  std::vector<std::string> pattern_rules;

  [[nodiscard]] std::optional<std::uint32_t> fixed_period() const {
    return exact ? 1 : sample_every;
  }
};

}  // namespace hotkeyd
