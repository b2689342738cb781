#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "hotkeyd/servers.h"
#include "kernel/probes.hpp"

namespace hotkeyd {

// The uprobes on one server's TLS library.
class TlsProbes {
 public:
  TlsProbes(const Probes& probes, hk_server& server, const std::string& library);
  TlsProbes(const TlsProbes&) = delete;
  TlsProbes& operator=(const TlsProbes&) = delete;
  ~TlsProbes() { take_off(); }

  // After a failure, this tries again only every few seconds.
  void put_on();
  // The kernel takes a while over that, so other threads finish it.
  void take_off();
  // For those of all servers.
  static void wait_until_off();

  [[nodiscard]] bool are_on() const { return !links_.empty(); }
  // Why they cannot be put on, and the remedy.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

 private:
  const Probes& probes_;
  hk_server& server_;
  Probes::TlsFunctions functions_;
  std::vector<Uprobe> links_;
  std::string obstacle_;
  std::chrono::steady_clock::time_point next_try_;
};

}  // namespace hotkeyd
