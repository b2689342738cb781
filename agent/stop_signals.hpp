#pragma once

#include <chrono>
#include <csignal>

namespace hotkeyd {

// Blocks SIGINT, SIGTERM and SIGHUP, so that they arrive only where the loop sleeps. Make this
// before any thread, as threads inherit the mask.
class StopSignals {
 public:
  StopSignals();

  // Returns false, early, if one of them came.
  [[nodiscard]] bool sleep_until(std::chrono::steady_clock::time_point time) const;

 private:
  sigset_t signals_{};
};

}  // namespace hotkeyd
