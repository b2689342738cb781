#include "app/signals.hpp"

#include <algorithm>

namespace hotkeyd {

Signals::Signals() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  for (const int number : {SIGHUP, SIGTSTP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals_, number);  // nohup has its way
  }
  sigset_t blocked = signals_;
  // The first two would stop it for using the terminal just after a shell has taken that back.
  for (const int number : {SIGTTIN, SIGTTOU, SIGCONT}) sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

Signals::Request Signals::sleep_until(std::chrono::steady_clock::time_point time) const {
  const std::chrono::nanoseconds left = time - std::chrono::steady_clock::now();
  const auto nanoseconds = std::max<std::int64_t>(left.count(), 0);
  const timespec timeout{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  const int number = sigtimedwait(&signals_, nullptr, &timeout);
  if (number < 0) return Request::none;
  if (number == SIGTSTP) return Request::suspend;
  return number == SIGINT ? Request::interrupt : Request::terminate;
}

void Signals::suspend_process() {
  // Ctrl-Z discards a pending SIGCONT, so this one came since: a script around us has had its `fg`.
  sigset_t pending{};
  sigpending(&pending);
  if (sigismember(&pending, SIGCONT)) return;
  sigset_t suspension{};
  sigemptyset(&suspension);
  sigaddset(&suspension, SIGTSTP);
  std::signal(SIGTSTP, SIG_DFL);  // ncurses sets a handler of its own
  std::raise(SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &suspension, nullptr);
  pthread_sigmask(SIG_BLOCK, &suspension, nullptr);
}

}  // namespace hotkeyd
