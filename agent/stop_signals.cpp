#include "stop_signals.hpp"

#include <algorithm>

namespace hotkeyd {

StopSignals::StopSignals() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP);  // nohup has its way
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
}

bool StopSignals::sleep_until(std::chrono::steady_clock::time_point time) const {
  const std::chrono::nanoseconds left = time - std::chrono::steady_clock::now();
  const auto nanoseconds = std::max<std::int64_t>(left.count(), 0);
  const timespec timeout{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  return sigtimedwait(&signals_, nullptr, &timeout) < 0;
}

}  // namespace hotkeyd
