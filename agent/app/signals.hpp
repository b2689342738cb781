#pragma once

#include <chrono>
#include <csignal>
#include <cstdint>

namespace hotkeyd {

// Blocks the signals that end or suspend a run, so that they arrive only where the loop sleeps.
// Make this before any thread, as threads inherit the mask.
class Signals {
 public:
  // Both `interrupt`, which is Ctrl-C, and `terminate` end a run.
  enum class Request : std::uint8_t { none, interrupt, terminate, suspend };

  Signals();

  // Returns early if a signal came.
  [[nodiscard]] Request sleep_until(std::chrono::steady_clock::time_point time) const;
  // Does what Ctrl-Z would have done, and returns when the process is continued.
  static void suspend_process();

 private:
  sigset_t signals_{};
};

}  // namespace hotkeyd
