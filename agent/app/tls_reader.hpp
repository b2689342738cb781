#pragma once

#include <chrono>
#include <cstdint>
#include <future>
#include <string>
#include <vector>

#include "hotkeyd/servers.h"
#include "kernel/probes.hpp"
#include "sampling/tls_budget.hpp"
#include "sampling/tls_replay.hpp"

namespace hotkeyd {

// Puts the uprobes on one server's TLS library, and takes them off when the budget is spent. The
// kernel takes a while over both, so they happen on other threads.
class TlsReader {
 public:
  // The probes are on when this returns, unless there is an obstacle().
  TlsReader(const Probes& probes, hk_server& server, std::string library, bool always_on);
  TlsReader(const TlsReader&) = delete;
  TlsReader& operator=(const TlsReader&) = delete;
  ~TlsReader();

  struct Tick {
    double seconds = 0;
    double server_cpu_seconds = 0;
    std::uint64_t decrypted_bytes = 0;
    std::uint64_t encrypted_bytes = 0;
    bool paused = false;
  };
  // Returns the encrypted bytes that no sample stands in for.
  std::uint64_t advance(const Tick& tick, SampleSink& sink);
  // Starts taking the probes off, without waiting.
  void stop_reading();
  void wait_until_off() const;

  TlsReplay& replay() { return replay_; }
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

 private:
  enum class State : std::uint8_t { off, attaching, reading, detaching };

  void start_reading(std::chrono::duration<double> delay);
  void take_links();

  const Probes& probes_;
  hk_server& server_;
  std::string library_;
  bool always_on_;
  TlsBudget budget_;
  TlsReplay replay_;
  State state_ = State::off;
  double seconds_read_ = 0;
  double seconds_since_look_ = 0;
  std::uint64_t bytes_read_ = 0;
  std::string obstacle_;
  std::future<std::vector<Uprobe>> attaching_;
  std::vector<Uprobe> links_;
  std::vector<std::future<void>> detaching_;
};

}  // namespace hotkeyd
